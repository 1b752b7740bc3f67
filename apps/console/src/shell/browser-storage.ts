type Area = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>;

/** Storage throws when it is blocked or full. The console then works on, without remembering. */
function forgiving(area: () => Storage): Area {
  function attempt<Result>(action: (storage: Storage) => Result): Result | null {
    try {
      return action(area());
    } catch {
      return null;
    }
  }
  return {
    getItem: (key) => attempt((storage) => storage.getItem(key)),
    setItem: (key, value) => void attempt((storage) => storage.setItem(key, value)),
    removeItem: (key) => void attempt((storage) => storage.removeItem(key)),
  };
}

export const deviceStorage = forgiving(() => localStorage);
export const tabStorage = forgiving(() => sessionStorage);
