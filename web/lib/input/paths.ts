/** The folders that all paths lie in, outermost first. */
export function sharedFolders(paths: readonly string[]): string[] {
  const folders = (paths[0] ?? '').split('/').slice(0, -1);
  while (!paths.every((path) => path.startsWith([...folders, ''].join('/')))) folders.pop();
  return folders;
}

/** The hidden folders in which distributions and perf keep debug files. */
export const DEBUG_FOLDERS = ['.build-id', '.debug'];
