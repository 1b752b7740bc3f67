import { useSyncExternalStore } from 'react';
import { deviceStorage } from './browser-storage';

/** How the console looks on this device. */
export interface Display {
  /** Chosen here before the language was among the person's preferences. It counts until they save those. */
  language?: string | undefined;
  theme: 'auto' | 'light' | 'dark';
}

const LANGUAGE_KEY = 'nest-assistant.language';
const THEME_KEY = 'nest-assistant.theme';

const listeners = new Set<() => void>();
let display: Display = {
  language: stored(LANGUAGE_KEY, ['en', 'nl']),
  theme: stored(THEME_KEY, ['light', 'dark'] as const) ?? 'auto',
};

function stored<Value>(key: string, values: readonly Value[]): Value | undefined {
  return values.find((value) => value === deviceStorage.getItem(key));
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function useDisplay(): Display {
  return useSyncExternalStore(subscribe, () => display);
}

export function saveDisplay(theme: Display['theme']): void {
  display = { theme };
  deviceStorage.removeItem(LANGUAGE_KEY);
  deviceStorage.setItem(THEME_KEY, theme);
  for (const listener of listeners) listener();
}
