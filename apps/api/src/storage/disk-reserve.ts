import { randomBytes } from 'node:crypto';
import { rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const MAX_RESERVE_BYTES = 8 * 2 ** 20;
const MAX_DISK_FRACTION = 0.05;

/** A file that holds disk space for SQLite, which must write to its log even to delete a row. */
export class DiskReserve {
  private isComplete = false;
  private readonly dataDir: string;
  private readonly path: string;

  constructor(dataDir: string) {
    this.dataDir = dataDir;
    this.path = join(dataDir, 'leafwise.reserve');
  }

  /** Takes as much of the reserve as fits. The next call tries again for the rest. */
  async fill(): Promise<void> {
    if (this.isComplete) return;
    try {
      const { blocks, bsize } = await statfs(this.dataDir);
      // Random bytes, because a file system may compress zeros.
      const bytes = randomBytes(Math.min(MAX_RESERVE_BYTES, Math.floor(MAX_DISK_FRACTION * blocks * bsize)));
      await writeFile(this.path, bytes);
      this.isComplete = true;
    } catch {
      this.isComplete = false;
    }
  }

  /** Frees the space for the duration of `write`. */
  async withReleased<Result>(write: () => Promise<Result>): Promise<Result> {
    this.isComplete = false;
    await rm(this.path, { force: true });
    try {
      return await write();
    } finally {
      await this.fill();
    }
  }
}
