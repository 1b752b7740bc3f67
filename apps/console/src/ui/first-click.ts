/** The second half of a double click would land on whatever has taken the button's place. */
export function onFirstClick(act: () => void) {
  return ({ detail: clicks }: { detail: number }) => {
    if (clicks < 2) act();
  };
}
