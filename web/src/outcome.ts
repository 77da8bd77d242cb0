/** A promise that is settled from outside, and that nobody has to wait for. */
export class Outcome {
  isPending = true;
  hasFailed = false;
  #parts = { resolve() {}, reject(_: Error) {} };
  readonly promise = new Promise<void>((resolve, reject) => {
    this.#parts = { resolve, reject };
  });

  resolve(): void {
    this.isPending = false;
    this.#parts.resolve();
  }

  reject(error: Error): void {
    this.hasFailed ||= this.isPending;
    this.isPending = false;
    this.promise.catch(() => {});
    this.#parts.reject(error);
  }
}
