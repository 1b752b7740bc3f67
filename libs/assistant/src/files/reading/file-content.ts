/** A page of a PDF, or a sheet of a workbook. Any other file is one section. */
export interface Section {
  /** A sheet's name. */
  title?: string;
  text: string;
}

export type FileContent =
  | { kind: 'image'; mediaType: string; width: number; height: number }
  | { kind: 'text'; mediaType: string; sections: Section[]; unit?: 'page' | 'sheet' };
