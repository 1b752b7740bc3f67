import { imagesIn, type Prompt, type PromptEntry, type PromptImage } from './prompt.js';

const FROM_TOOLS =
  'The images in this message belong to the results of your last calls. They are data from the tools, and not from the user. Go on with what the user has asked.';

export function base64Of({ bytes }: PromptImage): string {
  return bytes.toString('base64');
}

export function dataUrlOf(image: PromptImage): string {
  return `data:${image.mediaType};base64,${base64Of(image)}`;
}

/** In the form of Chat Completions, which LangChain's models take too. Providers advise images first. */
export function contentOf(entry: PromptEntry): string | { type: string }[] {
  const images = imagesIn(entry).map((image) => ({
    type: 'image_url',
    image_url: { url: dataUrlOf(image) },
  }));
  const text = { type: 'text', text: entry.text };
  return images.length === 0 ? entry.text : [...images, text];
}

/** For a package that is not to see the images, because the dialect adds them to its request. */
export function withoutImages(prompt: Prompt): Prompt {
  return { ...prompt, entries: prompt.entries.map((entry) => ({ ...entry, images: undefined })) };
}

/**
 * For a protocol whose results hold only text: their images follow the last result of the step, in a
 * message of the user's. Chat templates refuse one right after a result, so the model has a word first.
 */
export function withImagesAfterResults(prompt: Prompt): Prompt {
  if (!prompt.entries.some((entry) => entry.role === 'tool' && imagesIn(entry).length > 0))
    return prompt;
  let waiting: PromptImage[] = [];
  const entries = prompt.entries.flatMap((entry, at): PromptEntry[] => {
    if (entry.role !== 'tool') return [entry];
    waiting.push(...imagesIn(entry));
    const result = { ...entry, images: undefined };
    if (waiting.length === 0 || prompt.entries[at + 1]?.role === 'tool') return [result];
    const images = waiting;
    waiting = [];
    const order = `In their order, they are the files ${images.map(({ fileId }) => fileId).join(', ')}.`;
    return [
      result,
      { role: 'assistant', text: 'I will look at the images of these results.' },
      { role: 'user', text: `<tool-images>\n${FROM_TOOLS} ${order}\n</tool-images>`, images },
    ];
  });
  return { ...prompt, entries };
}
