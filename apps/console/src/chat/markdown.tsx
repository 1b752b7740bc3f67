import { memo, useContext } from 'react';
import { ErrorBoundary } from '../ui/error-boundary';
import { markdownElements } from './markdown-elements';
import { SourcesContext } from './sources/sources';
import './markdown.css';

interface Props {
  text: string;
  /** It is the answer's own text. The numbers in a text that the answer quotes mean something else. */
  canCite?: boolean;
}

function Parsed({ text, canCite }: Props) {
  const sources = useContext(SourcesContext);
  return markdownElements(text, canCite ? sources.map(({ number }) => number) : []);
}

/** Untrusted Markdown. HTML in it is shown as the text that it is. */
export const Markdown = memo(function Markdown(props: Props) {
  return (
    <div className="markdown">
      {/* Text that nests deeply enough could overflow the stack. */}
      <ErrorBoundary
        fallback={
          <p className="unparsed" dir="auto">
            {props.text}
          </p>
        }
      >
        <Parsed {...props} />
      </ErrorBoundary>
    </div>
  );
});
