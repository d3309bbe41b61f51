// JSON values in Web Storage. `areaName` is "localStorage" or "sessionStorage": where storage is
// disabled, even reading those properties throws.

/** Returns the value under `key`, or null if there is none. */
export function readStoredValue(areaName, key) {
  try {
    return JSON.parse(window[areaName].getItem(key));
  } catch {
    return null;
  }
}

/** Returns false if the storage is disabled or full. The previous value is removed either way. */
export function writeStoredValue(areaName, key, value) {
  try {
    window[areaName].removeItem(key);
    window[areaName].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
