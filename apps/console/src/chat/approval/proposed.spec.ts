import { withLeftOut } from './proposed';

it('shows the steps that stay with their new values, among those that were left out', () => {
  const step = (invocationId, after): any => ({ invocationId, changes: [{ fields: [{ after }] }] });
  expect(withLeftOut([step('b', '120')], [step('a', '110'), step('b', '130')])).toEqual([
    step('a', '110'),
    step('b', '120'),
  ]);
});
