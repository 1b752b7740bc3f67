import type { ApplicationContext } from 'nest-assistant/client';
import { fieldErrorsOf } from '../ui/field';
import { LoadState } from '../ui/load-state';
import { TextDiff } from './parts/diff';
import { EditPage } from './parts/edit-page';
import { TextField } from './parts/fields';
import { History } from './parts/history';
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
  const texts = useAdminTexts().context;
  const edit = useEdit(['application', 'context'], { text: context.text }, context.version);
  const action = useAdminAction((client, version: number) =>
    saveOver(client, ['context', version], (guard) =>
      client.admin.saveContext({ ...edit.values, ...guard }),
    ),
  );
  const query = useAdminQuery(['context-versions'], ({ admin }, options) =>
    admin.contextVersions(options),
  );
  const versions = query.data ?? [];
  const isNowhereSaved =
    'text' in edit.changes && !versions.some(({ text }) => text === edit.values.text);
  const history = (query.isError || versions.length > 0) && (
    <Section title={texts.history}>
      <LoadState query={query} />
      {versions.length > 0 && (
        <History versions={versions}>
          {({ text }, before) => (
            <>
              <TextDiff before={before?.text ?? text} after={text} />
              {text !== edit.values.text && (
                <div>
                  <ReplaceButton
                    className="small"
                    diff={isNowhereSaved && <TextDiff before={edit.values.text} after={text} />}
                    onReplace={() => edit.set({ text })}
                  >
                    {texts.restore}
                  </ReplaceButton>
                </div>
              )}
            </>
          )}
        </History>
      )}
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
