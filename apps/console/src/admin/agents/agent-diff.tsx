import type { AgentFields, RunSettings } from 'nest-assistant/client';
import { type Setting, SettingsDiff, SettingsList } from '../parts/settings-diff';
import { type AdminTexts, useAdminTexts } from '../texts';

/** Without words, no limit and the default would both read as "None". */
function spelledOut(budget: RunSettings['dailyBudget'], { run }: AdminTexts) {
  const limits = Object.entries(budget).map(([name, limit]): [string, unknown] => [
    name,
    limit ?? run.noLimit,
  ]);
  return { tokens: run.defaultLimit, ...Object.fromEntries(limits) };
}

/** Those of background work stand each by itself. */
function settingsOf(agent: AgentFields, texts: AdminTexts): Setting[] {
  const names = Object.keys(texts.fields) as (keyof AdminTexts['fields'])[];
  const own = names.map((name): Setting => {
    if (name === 'autonomy') return [texts.fields[name], texts.settings.autonomy[agent.autonomy]];
    return [texts.fields[name], name === 'run' ? agent.run !== null : agent[name]];
  });
  const ofRun = Object.entries(agent.run ?? {}).map(([name, value]): Setting => [
    texts.run[name as keyof RunSettings],
    name === 'dailyBudget' ? spelledOut(value as RunSettings['dailyBudget'], texts) : value,
  ]);
  const { offered, suggestions, pageActions } = texts.chatSettings;
  const ofChat: Setting[] = [
    [offered, agent.canChat ?? null],
    [suggestions, agent.suggestions ?? null],
    [pageActions, agent.pageActions ?? null],
  ];
  return [...own, ...ofChat, ...ofRun];
}

export function WholeAgent({ agent }: { agent: AgentFields }) {
  return <SettingsList settings={settingsOf(agent, useAdminTexts())} />;
}

export function AgentDiff(props: { before: AgentFields | undefined; after: AgentFields }) {
  const texts = useAdminTexts();
  return <SettingsDiff {...props} settingsOf={(agent) => settingsOf(agent, texts)} />;
}
