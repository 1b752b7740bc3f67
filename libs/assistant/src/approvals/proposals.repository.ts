import { Injectable } from '@nestjs/common';
import { Database } from '../core/storage/database.service.js';
import {
  allRows,
  countOf,
  firstRow,
  GUARD_HELD,
  insertWhere,
  json,
  type Read,
  type Sql,
  sql,
  type Write,
} from '../core/storage/sql.js';
import type { ApprovalStatus, PageQuery } from '../core/wire.js';
import { statusesBefore } from './approval-status.js';
import { type DraftProposal, type Proposal, ProposalEntity } from './proposal.entity.js';

export type FoundProposal = Proposal & { hasExpired: boolean };

export interface ProposalReads {
  proposal: Read<FoundProposal | undefined>;
  /** A query for the id of its call. */
  invocationId: Sql;
}

/** The only statement that changes a status. */
function move(id: string | null, next: ApprovalStatus, condition: Sql, alsoSet: Sql = sql``): Sql {
  return sql`
    UPDATE nhai.proposals SET status = ${next}::text ${alsoSet}
    WHERE id = ${id}::text::uuid AND ${condition}
      AND status = ANY (string_to_array(${statusesBefore(next).join()}::text, ','))`;
}

function one(condition: Sql): ProposalReads {
  return {
    proposal: firstRow(sql`
      SELECT *, status = 'expired' OR (status = 'pending' AND expires_at <= now()) AS has_expired
      FROM nhai.proposals WHERE ${condition}`),
    invocationId: sql`SELECT invocation_id FROM nhai.proposals WHERE ${condition}`,
  };
}

@Injectable()
export class ProposalsRepository {
  constructor(database: Database) {
    database.register(ProposalEntity);
  }

  byId(id: string, conversationId: string): ProposalReads {
    return one(sql`id = ${id} AND conversation_id = ${conversationId}`);
  }

  /** `conversationIds` is a query. */
  byIdIn(id: string, conversationIds: Sql): ProposalReads {
    return one(sql`id = ${id} AND conversation_id IN (${conversationIds})`);
  }

  listPendingIn(
    conversationIds: Sql,
    { page, itemsPerPage }: Required<PageQuery>,
  ): { items: Read<Proposal[]>; total: Read<number> } {
    const all = sql`FROM nhai.proposals
      WHERE status = 'pending' AND expires_at > now() AND conversation_id IN (${conversationIds})`;
    return {
      items: allRows(sql`SELECT * ${all} ORDER BY expires_at, id
        LIMIT ${itemsPerPage} OFFSET ${(page - 1) * itemsPerPage}`),
      total: countOf(all),
    };
  }

  /** The one that the conversation's turn waits for. */
  awaitedIn(conversationId: string): ProposalReads {
    return one(sql`conversation_id = ${conversationId} AND status = 'pending' AND mode = 'inline'`);
  }

  readOfCalls(invocationIds: Sql): Read<Proposal[]> {
    return allRows(sql`
      SELECT * FROM nhai.proposals WHERE invocation_id = ANY (ARRAY(${invocationIds})) ORDER BY revision`);
  }

  insert(draft: DraftProposal, expiresAt: Sql | Date): Write {
    const row = {
      ...draft,
      instructions: json(draft.instructions),
      presentation: json(draft.presentation),
      createdAt: sql`now()`,
      expiresAt,
      decidedAt: draft.decidedBy === null ? null : sql`now()`,
    };
    return insertWhere('proposals', row, GUARD_HELD);
  }

  /** A guard. Of simultaneous decisions it holds for one, and for none after the expiry. */
  decide({ id, hash, status, decidedBy, reason }: Proposal, condition: Sql): Sql {
    const decided = sql`, decided_by = ${decidedBy}, reason = ${reason}, decided_at = now()`;
    return sql`${move(id, status, sql`hash = ${hash} AND expires_at > now() AND ${condition}`, decided)} RETURNING id`;
  }

  /** A guard. */
  close(id: string, status: 'expired' | 'withdrawn'): Sql {
    const isDue = status === 'expired' ? sql`expires_at <= now()` : sql`true`;
    return sql`${move(id, status, isDue)} RETURNING id`;
  }

  /** Once it is approved, a proposal moves only together with its call, whose fence is the guard. */
  follow(id: string | null, status: ApprovalStatus): Write {
    return move(id, status, GUARD_HELD);
  }

  evidence(id: string | null, invocationId: string, hash: string): Sql {
    return sql`
      SELECT decided_by, decided_at FROM nhai.proposals
      WHERE id = ${id} AND invocation_id = ${invocationId} AND hash = ${hash}
        AND status IN ('approved', 'executing') AND decided_by IS NOT NULL`;
  }
}
