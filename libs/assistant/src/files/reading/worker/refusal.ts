import type { RefusalCode } from '../../../wire.js';

/** The host makes an `AssistantError` of it. That class would load Nest into this process. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    /** Replaces the code's usual sentence, and never quotes the file. */
    readonly sentence?: string,
  ) {
    super(code);
  }
}

export function tooComplex(sentence: string): Refusal {
  return new Refusal('assistant-file-too-complex', sentence);
}

export function damaged(what: string): Refusal {
  return new Refusal('assistant-file-damaged', `The ${what} is damaged or incomplete.`);
}

export function locked(what: string): Refusal {
  return new Refusal(
    'assistant-file-locked',
    `The ${what} is locked: it is encrypted or protected by a password. Send a copy without that.`,
  );
}

/** Loads a package that the host may not have installed. */
export async function optionalPeer<T>(
  name: string,
  format: string,
  load: () => Promise<T>,
): Promise<T> {
  try {
    return await load();
  } catch {
    throw new Refusal(
      'assistant-file-reader-missing',
      `The application cannot read ${format} files without a package. Run: npm install ${name}`,
    );
  }
}
