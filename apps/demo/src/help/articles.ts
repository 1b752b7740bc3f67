/** The demo's help centre. Each is a section of the page `/help` too, which its link opens. */
export const ARTICLES = [
  {
    id: 'roles',
    title: 'Roles on a project',
    text: 'A reader can look at a project and its threads. A participant can also add notes, change the status and report an issue. An approver can also decide proposals and give others a role.',
  },
  {
    id: 'statuses',
    title: 'The status of a project',
    text: 'A project is active, on hold or done. Any participant may change that, on the project’s page or by asking the assistant. A project on hold keeps its notes and its budget.',
  },
  {
    id: 'triage',
    title: 'Reporting an issue',
    text: 'Report an issue on the project’s page. Triage then looks into it, and may propose to put the project on hold. Whoever reported the issue cannot approve that proposal: another approver has to.',
  },
  {
    id: 'undo',
    title: 'Taking a change back',
    text: 'A note or a new status that the assistant made can be undone from its card. The undo needs approval too, and is refused if someone has changed the same value since.',
  },
];
