import type { ApplicationContext } from 'nest-assistant/client';
import { fieldErrorsOf } from '../ui/field';
import { LoadState } from '../ui/load-state';
import { TextDiff } from './parts/diff';
import { EditPage } from './parts/edit-page';
import { TextField } from './parts/fields';
import { History, useVersions } from './parts/history';
import { Page, Section } from './parts/layout';
import { ReplaceButton } from './parts/replace-button';
import { saveOver } from './parts/save-over';
import { useEdit } from './parts/use-edit';
import { useAdminAction, useAdminQuery } from './queries';
import { useAdminTexts } from './texts';

export function ContextPage() {
  const query = useAdminQuery(['context'], ({ admin }, options) => admin.context(options));
  return query.data ? (
    <ContextForm context={query.data} />
  ) : (
    <Page>
      <LoadState query={query} />
    </Page>
  );
}

function ContextForm({ context }: { context: ApplicationContext }) {
  const { context: texts, agents, common } = useAdminTexts();
  const edit = useEdit(['application', 'context'], { text: context.text }, context.version);
  const action = useAdminAction((client, version: number) =>
    saveOver(client, ['context', version], (guard) =>
      client.admin.saveContext({ ...edit.values, ...guard }),
    ),
  );
  const versions = useVersions(['context-versions'], ({ admin }, options) =>
    admin.contextVersions(options),
  );
  const isNowhereSaved =
    'text' in edit.changes && !versions.items.some(({ saved }) => saved.text === edit.values.text);
  const lossOf = ({ text }: ApplicationContext) =>
    isNowhereSaved && <TextDiff before={edit.values.text} after={text} />;
  const history = (versions.query.isError || versions.items.length > 0) && (
    <Section title={texts.history}>
      <History
        versions={versions}
        current={context.version}
        labelOf={({ version }) => (version === 0 ? agents.fromCode : undefined)}
        whole={(saved) => (
          <>
            <p className="admin-diff">{saved.text || common.none}</p>
            {saved.text !== edit.values.text && (
              <div>
                <ReplaceButton
                  className="small"
                  diff={lossOf(saved)}
                  onReplace={() => edit.set({ text: saved.text })}
                >
                  {texts.restore}
                </ReplaceButton>
              </div>
            )}
          </>
        )}
        compare={(before, { text }) => <TextDiff before={before.text} after={text} />}
        lossOf={lossOf}
        restore={async (client, { text }) => {
          await saveOver(client, ['context', context.version], (guard) =>
            client.admin.saveContext({ text, ...guard }),
          );
          edit.discard();
        }}
      />
    </Section>
  );
  return (
    <EditPage
      edit={edit}
      action={action}
      compare={(theirs, mine) => <TextDiff before={theirs.text} after={mine.text} />}
      after={history}
    >
      <TextField
        label={texts.label}
        hint={texts.hint}
        rows={8}
        errors={fieldErrorsOf(action.error).text}
        value={edit.values.text}
        onChange={(text) => edit.set({ text })}
      />
    </EditPage>
  );
}
