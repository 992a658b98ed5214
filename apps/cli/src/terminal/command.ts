import type { OptionSpecs } from '@leafwise/tree-core';
import type { Command, Option } from 'commander';
import { createFlag, type Flags } from './flags.ts';

export interface CommandDefinition {
  readonly description: string;
  /** The help of each positional argument, keyed by `<required>` or `[optional]`. */
  readonly positionals?: Readonly<Record<string, string>>;
  /** Keyed by help heading. Of two options with the same key, the first is used. */
  readonly optionGroups: Readonly<Record<string, OptionSpecs>>;
  /** Flags that an `OptionSpec` cannot express. */
  readonly customFlags?: readonly Option[];
  run(flags: Flags, ...positionals: string[]): Promise<void>;
}

export function registerCommand(program: Command, name: string, definition: CommandDefinition): void {
  const command = program.command(name).description(definition.description);
  for (const [syntax, help] of Object.entries(definition.positionals ?? {})) command.argument(syntax, help);
  for (const flag of definition.customFlags ?? []) command.addOption(flag);
  for (const [heading, specs] of Object.entries(definition.optionGroups)) {
    for (const [key, spec] of Object.entries(specs)) {
      if (command.options.some((option) => option.attributeName() === key)) continue;
      command.addOption(createFlag(key, spec).helpGroup(`${heading}:`));
    }
  }
  command.action(() => {
    // commander gives a negated flag a default, which would override an environment variable.
    const provided = Object.entries(command.opts()).filter(([key]) => command.getOptionValueSource(key) === 'cli');
    return definition.run(Object.fromEntries(provided), ...command.args);
  });
}
