// Feeds a decoder a compressed file that a helper decompresses meanwhile.
import type { CoreDecoder } from '../bindings/core-decoder.js';
import { Pace } from '../bindings/pace.js';
import { withCursor } from '../input/archives/cursor.js';
import { Codecs, MAGIC_BYTES } from '../input/archives/inflate.js';
import type { Input } from '../input/input.js';
import { type Helper, helperCount, MIN_HELPED_BYTES, startHelper } from './helper.js';
import type { Piece } from './helper-methods.js';

const PIECE_BYTES = 1 << 20;
/** The buffers go back and forth, so that neither thread waits for the other or allocates. */
const PIECES_UNDER_WAY = 6;

export class InflatingFeed {
  readonly #pieces: Promise<Piece | undefined>[] = [];
  #loaded = 0;

  private constructor(
    readonly helper: Helper,
    readonly core: CoreDecoder,
    readonly index: number,
  ) {
    for (let i = 0; i < PIECES_UNDER_WAY; i++) this.#ask(new ArrayBuffer(PIECE_BYTES));
  }

  /** `undefined` where the decoder is better off with the file as it is. */
  static async start(core: CoreDecoder, index: number, input: Input): Promise<InflatingFeed | undefined> {
    const { origin, size = 0 } = input;
    if (!origin || size < MIN_HELPED_BYTES || !core.unwraps(index) || helperCount() < 1) return undefined;
    const head = await withCursor(input, new Pace(undefined), (cursor) => cursor.take(MAGIC_BYTES));
    if (!(await Codecs.get()).isCompressed(head)) return undefined;
    const helper = await startHelper();
    const opened = helper.call.openCompressed(origin);
    const feed = new InflatingFeed(helper, core, index);
    return opened.then(
      () => feed,
      () => void feed.close(),
    );
  }

  #ask(data: ArrayBuffer): void {
    const piece = this.helper.call.inflate({ data });
    piece.catch(() => {}); // The failure shows when it is this piece's turn, if that comes.
    this.#pieces.push(piece);
  }

  /** Gives the decoder the next piece. Returns how many bytes of the file that took. */
  async feed(pace: Pace): Promise<number> {
    const { data, size, loaded, end } = (await pace.abortable(this.#pieces.shift()!))!;
    this.core.write(this.index, new Uint8Array(data, 0, size));
    this.core.noteWrapper(this.index, end?.codec, end?.damage);
    if (end) this.core.end(this.index);
    else this.#ask(data);
    const taken = loaded - this.#loaded;
    this.#loaded = loaded;
    return taken;
  }

  close(): void {
    this.helper.close();
  }
}
