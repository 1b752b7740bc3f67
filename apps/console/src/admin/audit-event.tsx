import type { AuditEvent, Proposal } from 'nest-assistant/client';
import { Link } from 'react-router';
import { threadPath } from '../shell/paths';
import { TimeAgo } from '../ui/time-ago';
import { type Changes, isExactFilter } from './audit-filters';
import { Fold } from './parts/fold';
import { useAdminQuery, useAgents, useToolName } from './queries';
import { useAdminTexts } from './texts';
import './audit.css';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

interface Props {
  event: AuditEvent;
  addressWith: (changes: Changes) => string;
}

/** Its line has names, and its fold the ids that were recorded. */
export function EventItem({ event, addressWith }: Props) {
  const texts = useAdminTexts().audit;
  const nameOfTool = useToolName();
  const { type, at, actorName, agentId, toolId } = event;
  const agent = useAgents().data?.find(({ id }) => id === agentId);
  const facts = (
    <>
      {toolId && <span>{nameOfTool(toolId)}</span>}
      {agentId && <span>{agent?.displayName ?? agentId}</span>}
      <span>{actorName ?? texts.system}</span>
      <TimeAgo at={at} />
    </>
  );
  return (
    <Fold title={type} facts={facts}>
      {() => (
        <>
          <div className="admin-toolbar audit-links">
            {agent && (
              <Link className="button small" to={`/admin/agents/${encodeURIComponent(agent.id)}`}>
                {texts.openAgent}
              </Link>
            )}
            <ThreadLink event={event} />
            {event.approvalId && <ProposalLink approvalId={event.approvalId} />}
          </div>
          <Recorded event={event} addressWith={addressWith} />
        </>
      )}
    </Fold>
  );
}

function Recorded({ event, addressWith }: Props) {
  const texts = useAdminTexts().audit;
  const { thread, instructions, ...recorded } = event;
  const subjectType = event.subjectType ?? thread?.subjectType;
  const subjectId = event.subjectId ?? thread?.subjectId;
  const details = Object.entries({
    ...recorded,
    subjectType,
    subjectId,
    instructions: instructions?.hash,
  }).filter(([, value]) => value !== null && value !== undefined);

  function narrowingBy(name: string, value: string): Changes | undefined {
    if (name === 'subjectId') return { subjectType, subjectId };
    if (isExactFilter(name)) return { [name]: value };
    // A search goes by the start of an id, and a whole UUID is the start of no other.
    return name.endsWith('Id') && UUID.test(value) ? { search: value } : undefined;
  }

  return (
    <dl className="admin-record audit-record">
      {details.map(([name, value]) => {
        const changes = narrowingBy(name, String(value));
        return (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {changes ? (
                <Link to={addressWith(changes)} title={texts.narrow}>
                  {value}
                </Link>
              ) : (
                value
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

/** An administrator may have no role on the subject, and in another tenant the same key is another thread. */
function ThreadLink({ event: { thread, conversationId } }: Pick<Props, 'event'>) {
  const texts = useAdminTexts().audit;
  const { data } = useAdminQuery(['audit-thread', thread], async ({ threads }, options) =>
    thread ? threads.find(thread, options) : null,
  );
  if (!thread || data?.thread?.id !== conversationId) return null;
  return (
    <Link className="button small" to={threadPath(thread)}>
      {texts.openThread}
    </Link>
  );
}

function inboxPath({ approvalId, status }: Proposal): string {
  if (status === 'pending') return `/inbox?open=${approvalId}`;
  return `/inbox?show=${status === 'execution-unknown' ? 'unknown' : 'decided'}&open=${approvalId}`;
}

/** Only for a proposal that is still there, and that the reader may see. */
function ProposalLink({ approvalId }: { approvalId: string }) {
  const texts = useAdminTexts().audit;
  const { data } = useAdminQuery(['audit-proposal', approvalId], ({ approvals }, options) =>
    approvals.get(approvalId, options),
  );
  return (
    data && (
      <Link className="button small" to={inboxPath(data)}>
        {texts.openProposal}
      </Link>
    )
  );
}
