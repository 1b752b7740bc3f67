const RIGHT_TO_LEFT_SCRIPTS = ['Adlm', 'Arab', 'Hebr', 'Mand', 'Nkoo', 'Rohg', 'Syrc', 'Thaa'];

/** In its usual spelling, or `undefined` if it is no language tag. Many pages write `pt_BR`. */
export function languageTagOf(text: string): string | undefined {
  try {
    const { baseName, language } = new Intl.Locale(text.trim().replaceAll('_', '-'));
    return /^(?!und$)[a-z]{2,3}$/.test(language) ? baseName : undefined;
  } catch {
    return undefined;
  }
}

/** Whoever reads the one can read the other: `zh-TW` and `zh-Hant`, but not `zh-TW` and `zh`. */
function areReadAlike(one: string, other: string): boolean {
  const [first, second] = [new Intl.Locale(one).maximize(), new Intl.Locale(other).maximize()];
  return first.language === second.language && first.script === second.script;
}

/** Those of `offered` that can stand in for `tag`: itself, its region, no region, and then other regions. */
export function closestTo(tag: string, offered: readonly string[]): string[] {
  const wanted = new Intl.Locale(tag);
  const distanceOf = (candidate: string): number => {
    const { region } = new Intl.Locale(candidate);
    if (candidate === tag) return 0;
    if (region === wanted.region) return 1;
    if (region === undefined) return 2;
    return region === wanted.maximize().region ? 3 : 4;
  };
  return offered
    .filter((candidate) => areReadAlike(candidate, tag))
    .sort((one, other) => distanceOf(one) - distanceOf(other));
}

export function isRightToLeft(tag: string): boolean {
  return RIGHT_TO_LEFT_SCRIPTS.includes(new Intl.Locale(tag).maximize().script ?? '');
}

export function ownNameOf(tag: string): string {
  const name =
    new Intl.DisplayNames(tag, { type: 'language', languageDisplay: 'standard' }).of(tag) ?? tag;
  return name.replace(/^./u, (first) => first.toLocaleUpperCase(tag));
}
