import type { TreeModel } from '../../model/model.ts';
import type { Exporter } from '../exporter.ts';
import { TREE_PICTURE } from '../exporter.ts';
import { createPicture } from './picture-view.ts';
import { createSlide } from './slide.ts';
import { renderSvg } from './svg.ts';

export const SVG_EXPORTER: Exporter<TreeModel> = {
  ...TREE_PICTURE,
  viewOptions: [...TREE_PICTURE.viewOptions, 'slide'],
  mediaType: 'image/svg+xml',
  extension: 'svg',
  write(model, context) {
    const picture = createPicture(model, context);
    return context.slide ? createSlide(picture, context.depth === undefined).svg : renderSvg(picture);
  },
  listLimitations: (model, context) =>
    context.slide ? createSlide(createPicture(model, context), context.depth === undefined).notices : [],
};
