/** Assigns codes to distinct strings in order of first appearance. */
export class StringDictionary {
  readonly strings: string[] = [];
  private readonly codes = new Map<string, number>();

  encode(string: string): number {
    let code = this.codes.get(string);
    if (code === undefined) {
      code = this.strings.push(string) - 1;
      this.codes.set(string, code);
    }
    return code;
  }
}
