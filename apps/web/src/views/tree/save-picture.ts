import { computeRasterScale } from '@leafwise/tree-core/internal';
import { saveBlob } from '../../api/http.ts';

async function rasterizeSvg(svg: Blob): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = computeRasterScale(width, height);
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export async function savePicture(svg: Blob, name: string, format: 'svg' | 'png'): Promise<void> {
  saveBlob(format === 'svg' ? svg : await rasterizeSvg(svg), `${name}.${format}`);
}
