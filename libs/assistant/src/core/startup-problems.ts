import { Injectable } from '@nestjs/common';

/** Collects what is wrong with the host's set-up, so that start-up fails once and names it all. */
@Injectable()
export class StartupProblems {
  private readonly problems = new Set<string>();

  /** `where` is an option's path or a class and method; `problem` says what to change. */
  add(where: string, problem: string): void {
    this.problems.add(`${where}: ${problem}`);
  }

  throwIfAny(): void {
    if (this.problems.size === 0) return;
    const list = [...this.problems].map((problem) => `\n  - ${problem}`).join('');
    throw new Error(`The assistant cannot start:${list}`);
  }
}
