import type { FieldError } from 'nest-assistant/client';
import { useAdminTexts } from '../texts';
import { TextField } from './fields';
import { idFrom } from './id-from';

interface Props {
  values: { id: string; displayName: string };
  errors: FieldError[] | undefined;
  onChange: (id: string) => void;
}

/** Left empty, the id follows from the name, so a missing name is no fault of this field. */
export function IdField({ values: { id, displayName }, errors, onChange }: Props) {
  const texts = useAdminTexts().common;
  return (
    <TextField
      label={texts.id}
      hint={texts.idHint}
      errors={id || displayName ? errors : undefined}
      placeholder={idFrom(displayName)}
      value={id}
      onChange={onChange}
    />
  );
}
