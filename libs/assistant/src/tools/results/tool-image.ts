import { types } from 'node:util';

/**
 * An image in a tool's result, which the model is shown. It is kept as a file of the conversation.
 *
 * @example
 * return { month, chart: new ToolImage(await this.charts.png(month), 'sales.png') };
 */
export class ToolImage {
  #source: { bytes: Uint8Array } | { fileId: string };

  /** `bytes` are those of a PNG, JPEG, GIF or WebP file. */
  constructor(
    bytes: Uint8Array,
    readonly name?: string,
  ) {
    if (!types.isUint8Array(bytes))
      throw new TypeError('A ToolImage takes the bytes of an image, as a Buffer or a Uint8Array.');
    this.#source = { bytes };
  }

  /** Shows an image that is a file of the conversation already, without storing it again. */
  static ofFile(fileId: string): ToolImage {
    const image = new ToolImage(new Uint8Array());
    image.#source = { fileId };
    return image;
  }

  /** It is no field, so that logging or serializing the image gives none of its bytes. */
  get source(): { bytes: Uint8Array } | { fileId: string } {
    return this.#source;
  }
}
