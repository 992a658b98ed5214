import { READ_OPTIONS, type ReadOptions, writeFileAtomic } from '@leafwise/table-io';
import { resolveOptions } from '@leafwise/tree-core/internal';
import { Ctx, ID, Resolver } from 'type-graphql';
import { validateName } from '../../config/names.ts';
import type { FilePreview } from '../../operations/file-preview.ts';
import { getModel } from '../../services/models.ts';
import type { Context } from '../../services/services.ts';
import { DatasetColumnType, ReadNoticeType } from '../datasets/types.ts';
import { arg, mutation } from '../decorators.ts';
import { defineObjectType, nullable } from '../define-type.ts';
import { ReadInput } from '../options/types.ts';
import { RowType } from '../profiles/types.ts';

const FilePreviewType = defineObjectType<FilePreview>('FilePreview', 'The start of a file, as it would be read.', {
  columns: [[DatasetColumnType], 'The columns or, with a model, the features that it uses.'],
  rows: [[RowType], 'The first five rows.'],
  notices: [[ReadNoticeType], 'The decisions made while reading.'],
  sheets: [[String], 'The sheets of a workbook; empty for other formats.'],
});

@Resolver()
export class PreviewResolver {
  @mutation(FilePreviewType, 'Reads a small file, or the first lines of a large one, and stores nothing.', 'long')
  async previewFile(
    @Ctx() context: Context,
    @arg('content', String, 'The bytes, in Base64.') content: string,
    @arg('filename', String, 'The file name, which is a hint of the format.') filename: string,
    @arg('options', nullable(ReadInput), 'File reading options.') options: ReadOptions = {},
    @arg('model', nullable(ID), 'Read the file as this model would score it.') modelId?: string,
  ): Promise<FilePreview> {
    const { store, workers, signal } = context;
    resolveOptions(READ_OPTIONS, options);
    const model = modelId === undefined ? undefined : await getModel(context, modelId);
    return store.withPendingFiles(async (createFilename) => {
      const upload = { file: createFilename('upload'), filename: validateName(filename), options };
      await writeFileAtomic(store.getPath(upload.file), Buffer.from(content, 'base64'));
      const input = { upload, isScored: model !== undefined };
      return workers.run('previewUpload', { modelFile: model?.modelFile }, input, { signal });
    });
  }
}
