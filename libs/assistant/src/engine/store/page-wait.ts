// The guards of a turn that waits for its page. A claim raises the fence, so each of them notices it.
import { above, atMost, type Condition, type Guard, guardIf, NOW } from '../../platform/index.js';
import { PAGE_WAIT_MS } from '../page-actions.js';
import { expiryIn } from './pause-turn.transition.js';
import { TURNS } from './tables.js';
import type { OpenTurn } from './turns.repository.js';

function waiting({ id, fence }: OpenTurn): Condition {
  return TURNS.matches({ id, fence, status: 'waiting-for-page' });
}

/** Records that a page runs the action, and gives it its time to answer. */
export function claimingAction(turn: OpenTurn, mayClaim: Condition): Guard {
  const { checkpoint, fence } = turn;
  const action = checkpoint?.action && ({ ...checkpoint.action, isClaimed: true } as const);
  return TURNS.where({ deadlineAt: above(NOW) }, waiting(turn), mayClaim)
    .update({
      checkpoint: checkpoint && { ...checkpoint, action },
      fence: fence + 1,
      deadlineAt: expiryIn(PAGE_WAIT_MS),
    })
    .asGuard();
}

/** Holds for only one of simultaneous answers, and for none after the deadline. */
export function answeringAction(turn: OpenTurn, mayAnswer: Condition): Guard {
  return locking(waiting(turn), TURNS.matches({ deadlineAt: above(NOW) }), mayAnswer);
}

/** It can expire only once its time is up. */
export function closingAction(turn: OpenTurn, status: 'expired' | 'withdrawn'): Guard {
  const isDue = status === 'expired' ? [TURNS.matches({ deadlineAt: atMost(NOW) })] : [];
  return locking(waiting(turn), ...isDue);
}

/** It only locks the turn, because a write of the same statement changes it. */
function locking(...conditions: Condition[]): Guard {
  return guardIf(
    TURNS.where({}, ...conditions)
      .lockFor('NO KEY UPDATE')
      .exists(),
  );
}
