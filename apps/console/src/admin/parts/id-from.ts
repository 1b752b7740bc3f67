/** "Café Orders" gives `cafe-orders`. */
export function idFrom(name: string): string {
  const letters = name.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return (letters.match(/[a-z0-9]+/g) ?? []).join('-').slice(0, 64);
}
