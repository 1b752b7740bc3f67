import { useSyncExternalStore } from 'react';
import type { Texts } from '../i18n/en';
import { textsFor } from '../i18n/texts';
import { deviceStorage } from './browser-storage';

/** How the console looks on this device. */
export interface Display {
  language: 'auto' | 'en' | 'nl';
  theme: 'auto' | 'light' | 'dark';
}

const LANGUAGE_KEY = 'nest-assistant.language';
const THEME_KEY = 'nest-assistant.theme';

const listeners = new Set<() => void>();
let display: Display = {
  language: stored(LANGUAGE_KEY, ['en', 'nl']),
  theme: stored(THEME_KEY, ['light', 'dark']),
};

function stored<Value>(key: string, values: Value[]): Value | 'auto' {
  return values.find((value) => value === deviceStorage.getItem(key)) ?? 'auto';
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function useDisplay(): Display {
  return useSyncExternalStore(subscribe, () => display);
}

export function setDisplay(next: Display): void {
  display = next;
  deviceStorage.setItem(LANGUAGE_KEY, next.language);
  deviceStorage.setItem(THEME_KEY, next.theme);
  for (const listener of listeners) listener();
}

export function displayTexts({ language }: Display = display): Texts {
  return textsFor(language === 'auto' ? navigator.languages : [language]);
}
