import type { ModelOrigin } from '../origin.ts';
import { throwUnsupported } from './source-model.ts';

const HEAD_LENGTH = 4096;

const PICKLE_REMEDY = [
  'Loading one runs its code. If you trust it, convert it in Python after `model = joblib.load(path)`.',
  'LightGBM: `getattr(model, "booster_", model).save_model("model.txt")`.',
  'XGBoost: `model.save_model("xgboost.json")`.',
  'scikit-learn: `open("model.onnx", "wb").write(skl2onnx.to_onnx(model, numpy.asarray(X[:1], "float32")).SerializeToString())`.',
].join('\n');
const XGBOOST_REMEDY = 'Convert it in Python: `xgboost.Booster(model_file=path).save_model("xgboost.json")`.';

/** Patterns of the first bytes, read as Latin-1. */
const UNSUPPORTED_FORMATS: readonly [signature: RegExp, subject: string, remedy: string][] = [
  [/^(\x80|c[\w.]+\n\w+\n)/, 'a Python pickle', PICKLE_REMEDY],
  [
    // biome-ignore lint/suspicious/noControlCharactersInRegex: the signatures of zlib and gzip have them
    /^(x[\x01\x5e\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ)/,
    'a compressed file',
    `Decompress it first, unless it is a joblib pickle. ${PICKLE_REMEDY}`,
  ],
  [/^(\{[LlIiU]\W|binf)/, "XGBoost's binary format", XGBOOST_REMEDY],
  [
    /^(\s*\[\s*"?\s*\{\s*\\?"nodeid|booster\[0\])/,
    'an XGBoost dump, which omits the objective and the base score',
    'Write it with `model.save_model("xgboost.json")`.',
  ],
  [/^\s*\{\s*"name"\s*:\s*"tree"/, 'a LightGBM JSON dump', 'Write it with `booster.save_model("model.txt")`.'],
  [
    /^CBM1|"oblivious_trees"|"features_info"/,
    'a CatBoost model',
    'Write it with `model.save_model("model.onnx", format="onnx")`.',
  ],
  [/<PMML\b/, 'a PMML document', 'Convert the original model to ONNX.'],
];

function readHead(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes.subarray(0, HEAD_LENGTH)).replace(/^\xef\xbb\xbf/, '');
}

/** The library that wrote a model file, by its first bytes; null if it is none that is imported. */
export function detectModelLibrary(bytes: Uint8Array): ModelOrigin['library'] | null {
  const head = readHead(bytes);
  if (/^\s*tree\r?\n/.test(head)) return 'lightgbm';
  if (/^\s*\{\s*("version"\s*:\s*\[[^\]]*\]\s*,\s*)?"learner"\s*:/.test(head)) return 'xgboost';
  // An ONNX file starts with the tag of its `ir_version`.
  return bytes[0] === 0x08 ? 'onnx' : null;
}

/** Throws `UNSUPPORTED`, with the way to convert it, for a model file in a known format that is not imported. */
export function assertConvertibleFormat(bytes: Uint8Array): void {
  const head = readHead(bytes);
  if (/^\s*\{\s*"format"/.test(head)) return;
  const [, subject, remedy] = UNSUPPORTED_FORMATS.find(([signature]) => signature.test(head)) ?? [];
  if (subject) throwUnsupported(subject, remedy);
}
