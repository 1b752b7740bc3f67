// Images are decoded into a canvas. That needs no URL, so no page's policy has to allow one.

/** Providers take 5 MB, and some count that after base64 has added a third. */
const MAX_BYTES = 3_750_000;
const MAX_SIDE = 8000;
/** Safari draws nothing on a larger canvas. */
const MAX_CANVAS_PIXELS = 16_000_000;
export const THUMBNAIL_SIDE = 96;

let lastWork: Promise<unknown> = Promise.resolve();

/** One image at a time, since a photo takes up to 200 MB once it is decoded. */
function withDecoded<Result>(
  blob: Blob,
  work: (image: ImageBitmap) => Result | Promise<Result>,
): Promise<Result> {
  const result = lastWork.then(async () => {
    const image = await createImageBitmap(blob);
    try {
      return await work(image);
    } finally {
      image.close();
    }
  });
  lastWork = result.catch(() => undefined);
  return result;
}

export function isImage(mediaType: string): boolean {
  return /^image\/(png|jpeg|webp|gif)$/.test(mediaType);
}

/** A smaller copy of an image that a provider would refuse, or else the file itself. */
export async function fitImage(file: File): Promise<File> {
  if (!isImage(file.type)) return file;
  // The server says what is wrong with an image that the browser cannot read.
  return withDecoded(file, (image) => scaleDown(file, image)).catch(() => file);
}

async function scaleDown(file: File, image: ImageBitmap): Promise<File> {
  const { width, height } = image;
  const sideScale = MAX_SIDE / Math.max(width, height);
  let scale = Math.min(1, sideScale, Math.sqrt(MAX_CANVAS_PIXELS / (width * height)));
  let fitted = file;
  while (fitted.size > MAX_BYTES || (fitted === file && sideScale < 1)) {
    const canvas = new OffscreenCanvas(Math.max(1, width * scale), Math.max(1, height * scale));
    const context = canvas.getContext('2d');
    if (!context) break;
    // JPEG would make what is transparent black.
    context.fillStyle = '#fff';
    context.fillRect(0, 0, width, height);
    context.imageSmoothingQuality = 'high';
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    const jpeg = await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 });
    fitted = new File([jpeg], file.name.replace(/(\.\w+)?$/, '.jpg'), { type: jpeg.type });
    scale *= 0.75;
  }
  return fitted;
}

export function thumbnailOf(blob: Blob): Promise<OffscreenCanvas> {
  return withDecoded(blob, middleSquareOf);
}

function middleSquareOf(image: ImageBitmap): OffscreenCanvas {
  const { width, height } = image;
  const side = Math.min(width, height);
  const canvas = new OffscreenCanvas(THUMBNAIL_SIDE, THUMBNAIL_SIDE);
  const context = canvas.getContext('2d');
  if (context) context.imageSmoothingQuality = 'high';
  context?.scale(THUMBNAIL_SIDE / side, THUMBNAIL_SIDE / side);
  context?.drawImage(image, (side - width) / 2, (side - height) / 2);
  return canvas;
}
