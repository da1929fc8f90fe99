/* Symbol files, which JavaScript recognises and reads by ranges. */
#include "decoder/internal.h"
#include "symbols/recognition.h"
#include "symbols/stage.h"
#include "wasm/export.h"

TD_EXPORT_AS_IS(td_decoder_symbols);
TD_EXPORT_AS_IS(td_symbols_give_range);
TD_EXPORT_AS_IS(td_symbols_wanted_range);

td_symbol_file_kind TD_EXPORT(td_recognise_symbols)(const char *path, const uint8_t *head, size_t size,
                                                    bool is_whole) {
  return td_symbol_file_kind_of(path, (td_bytes){head, size}, is_whole);
}

typedef struct saving {
  td_symbols *symbols;
  td_bytes *names;
} saving;

static void save(void *context) {
  const saving *with = context;
  *with->names = td_symbols_save(with->symbols);
}

/* Returns false if the decoder has failed. */
bool TD_EXPORT(td_save_names)(td_decoder *decoder, td_bytes *names) {
  return td_decoder_guard(decoder, save, &(saving){td_decoder_symbols(decoder), names});
}
