import { Navigate, Route, Routes } from 'react-router';
import { FinderPage } from './finder-page';
import { SubjectPage } from './subject-page';
import { ThreadPage } from './thread-page';
import './threads.css';

export default function ThreadsArea({ maxMessageChars }: { maxMessageChars: number }) {
  return (
    <Routes>
      <Route path=":subjectType?" element={<FinderPage />} />
      <Route
        path=":subjectType/:subjectId"
        element={<SubjectPage maxMessageChars={maxMessageChars} />}
      />
      <Route
        path=":subjectType/:subjectId/:agentId/:tab?"
        element={<ThreadPage maxMessageChars={maxMessageChars} />}
      />
      <Route path="*" element={<Navigate to="/threads" replace />} />
    </Routes>
  );
}
