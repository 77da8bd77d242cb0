/** The files of a drop by their paths, with all that is in its folders. */
export async function droppedFiles(transfer: DataTransfer): Promise<Map<string, Blob>> {
  const files = new Map<string, Blob>();
  const pending: FileSystemEntry[] = [];
  // The items are gone after the first await.
  for (const item of transfer.items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) pending.push(entry);
    else if (file) files.set(file.name, file);
  }
  for (const entry of pending) {
    if (entry.isDirectory) pending.push(...(await list(entry as FileSystemDirectoryEntry)));
    else files.set(entry.fullPath.slice(1), await open(entry as FileSystemFileEntry));
  }
  return files;
}

function open(entry: FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}

/** A folder is listed in batches, the last of which is empty. */
async function list(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const [reader, entries] = [folder.createReader(), [] as FileSystemEntry[]];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((ok, fail) => reader.readEntries(ok, fail));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}
