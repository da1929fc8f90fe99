/* Perfetto's protobuf traces: packets one after another, some of which hold more in compressed form. */
#include "codecs/codec.h"
#include "formats/perfetto/likeness.h"
#include "formats/perfetto/reader.h"
#include "syntax/perfetto_fields.h"

#define PACKETS_BETWEEN_YIELDS 32768
#define MAX_PACKET_BYTES (((uint64_t)TD_MAX_RECORD_MIB << 20) - 16)
#define INFLATE_STEP ((size_t)256 << 10)
/* How much is looked at to tell whether packets go on behind damage. */
#define LOOK_AHEAD ((size_t)1 << 20)

typedef enum file_stage { IN_PACKETS, IN_COMPRESSED, IN_DAMAGE, AT_END } file_stage;

typedef struct perfetto_file {
  td_input *input;
  pf_reader reader;
  file_stage stage;

  /* The compressed packet stays at the front of the window until all in it is read. */
  td_codec *codecs[2];
  bool is_zstd;
  size_t compressed_from; /* These three count from the front of the window. */
  size_t compressed_until;
  size_t packet_end;
  bool is_inflated;
  td_buffer inflated;
  size_t inflated_read;

  int64_t damage_offset;
  bool may_be_cut; /* The damage is a packet that goes on beyond the file. */
} perfetto_file;

static void note_damage(perfetto_file *file, int64_t offset, const char *cause) {
  file->reader.trace->losses[PF_DAMAGED]++;
  td_input_warn(file->input, TD_CODE_DAMAGED, offset, "a packet is damaged, and skipped: %s", cause);
}

/* What is lost can belong to any sequence. */
static void note_loss(perfetto_file *file, int64_t offset, const char *cause) {
  note_damage(file, offset, cause);
  file->reader.gap_count++;
  td_pf_mind_gaps(&file->reader);
}

static int64_t front_offset(const perfetto_file *file) {
  return td_input_offset(file->input, file->input->at);
}

TD_INLINE bool must_pause(const perfetto_file *file) {
  return td_sink_full(file->reader.sink) || file->reader.trace->backlog.is_full;
}

static td_step enter_damage(perfetto_file *file, bool may_be_cut) {
  file->damage_offset = front_offset(file);
  file->may_be_cut = may_be_cut;
  file->stage = IN_DAMAGE;
  file->input->at++;
  return TD_STEP_YIELD;
}

static td_step skip_damage(perfetto_file *file) {
  td_input *input = file->input;
  for (; input->at < input->end; input->at++) {
    if (*input->at != PF_COUNTED(TRACE_PACKET)) continue;
    if (td_input_size(input) < LOOK_AHEAD && !input->is_last && !input->is_breaking_off)
      return td_input_wait_for(input, 2 * LOOK_AHEAD);
    if (td_pf_starts_with_packets((td_bytes){input->at, TD_MIN(td_input_size(input), LOOK_AHEAD)})) break;
  }
  bool is_over = input->at == input->end;
  if (is_over && !input->is_last) return td_input_wait(input);
  if (is_over && file->may_be_cut) {
    td_input_warn(input, TD_CODE_DAMAGED, file->damage_offset,
                  "the file is cut short: it ends inside a packet");
  } else {
    note_loss(file, file->damage_offset,
              is_over ? "no other follows it" : "its length or its fields are wrong");
  }
  file->stage = IN_PACKETS;
  return TD_STEP_YIELD;
}

static void enter_compressed(perfetto_file *file, td_bytes compressed, const uint8_t *packet_end,
                             bool is_zstd) {
  if (!file->codecs[is_zstd])
    file->codecs[is_zstd] = td_codec_new(file->reader.heap, is_zstd ? &td_zstd_codec : &td_zlib_codec);
  file->is_zstd = is_zstd;
  file->compressed_from = (size_t)(compressed.data - file->input->at);
  file->compressed_until = file->compressed_from + compressed.size;
  file->packet_end = (size_t)(packet_end - file->input->at);
  file->is_inflated = compressed.size == 0;
  file->inflated.size = file->inflated_read = 0;
  file->stage = IN_COMPRESSED;
}

/* `cause` is NULL if all was well. */
static td_step leave_compressed(perfetto_file *file, const char *cause) {
  if (cause) {
    note_loss(file, front_offset(file), cause);
    td_codec_free(file->codecs[file->is_zstd]);
    file->codecs[file->is_zstd] = NULL;
  }
  file->input->at += file->packet_end;
  file->stage = IN_PACKETS;
  return TD_STEP_YIELD;
}

static td_step inflate_more(perfetto_file *file) {
  td_codec *codec = file->codecs[file->is_zstd];
  td_buffer_drop(&file->inflated, file->inflated_read);
  file->inflated_read = 0;
  if (file->is_inflated) {
    return leave_compressed(file, codec->error              ? codec->error
                                  : file->inflated.size > 0 ? "its compressed data ends early"
                                                            : NULL);
  }
  td_bytes rest = {file->input->at + file->compressed_from, file->compressed_until - file->compressed_from};
  size_t size_before = file->inflated.size;
  size_t rest_before = rest.size;
  td_codec_result result = td_codec_run(codec, &rest, &file->inflated, INFLATE_STEP);
  file->compressed_from = file->compressed_until - rest.size;
  if (result == TD_CODEC_MORE && file->inflated.size == size_before && rest.size == rest_before)
    return leave_compressed(file, "its compressed data ends early");
  file->is_inflated = result == TD_CODEC_CORRUPT || (result == TD_CODEC_FRAME_END && rest.size == 0);
  return TD_STEP_YIELD;
}

static td_step read_compressed(perfetto_file *file) {
  td_pb_reader packets = td_pb_read(td_buffer_from(&file->inflated, file->inflated_read));
  td_pb_field packet;
  while (td_pb_next(&packets, &packet)) {
    td_bytes inner;
    pf_outcome outcome = packet.tag == PF_COUNTED(TRACE_PACKET)
                             ? td_pf_read_packet(&file->reader, packet.bytes, &inner)
                             : PF_NO_PACKET;
    if (outcome == PF_READ_IN_PART) {
      note_damage(file, front_offset(file), "a message in it is malformed");
    } else if (outcome != PF_READ) {
      return leave_compressed(file, "what it inflates to is not packets");
    }
    file->inflated_read = (size_t)(packets.at - file->inflated.data);
    if (must_pause(file)) return TD_STEP_YIELD;
  }
  if (packets.fault == TD_PB_INVALID || packet.value > MAX_PACKET_BYTES)
    return leave_compressed(file, "what it inflates to is not packets");
  return inflate_more(file);
}

/* For what is not a whole packet. */
static TD_NOINLINE td_step read_other(perfetto_file *file) {
  td_input *input = file->input;
  td_pb_reader rest = {input->at, input->end, TD_PB_SOUND};
  td_pb_field field;
  td_pb_next(&rest, &field);
  bool is_packet = *input->at == PF_COUNTED(TRACE_PACKET);
  if (rest.fault == TD_PB_INVALID ||
      (field.bytes.data && TD_PB_WIRE_TYPE(field.tag) == TD_PB_COUNTED && field.value > MAX_PACKET_BYTES))
    return enter_damage(file, false);
  if (!input->is_last && (rest.fault || rest.at == rest.end)) {
    return is_packet && field.bytes.data
               ? td_input_wait_for(input, (uint64_t)(field.bytes.data - input->at) + field.value)
               : td_input_wait(input);
  }
  /* A field beside the packets is more often damage, which would hardly end where a packet starts. */
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a sound field has its place. */
  if (rest.fault || (rest.at != rest.end && *rest.at != PF_COUNTED(TRACE_PACKET)) ||
      TD_PB_NUMBER(field.tag) == TRACE_PACKET || td_pf_is_packet_field(&field))
    return enter_damage(file, is_packet);
  file->reader.unshown_packets[0]++;
  input->at = rest.at;
  return TD_STEP_YIELD;
}

static td_step read_packets(perfetto_file *file) {
  td_input *input = file->input;
  td_pb_reader packets = {input->at, input->end, TD_PB_SOUND};
  for (int i = 0; i < PACKETS_BETWEEN_YIELDS && !must_pause(file); i++) {
    if (input->at == input->end) {
      if (!input->is_last) return td_input_wait(input);
      file->stage = AT_END;
      break;
    }
    td_bytes packet;
    if (TD_UNLIKELY(!td_pb_take_bytes(&packets, TRACE_PACKET, &packet))) return read_other(file);
    td_bytes compressed;
    pf_outcome outcome = td_pf_read_packet(&file->reader, packet, &compressed);
    if (TD_UNLIKELY(outcome != PF_READ)) {
      if (outcome == PF_NO_PACKET) return enter_damage(file, false);
      if (outcome != PF_READ_IN_PART) {
        enter_compressed(file, compressed, packets.at, outcome == PF_IN_ZSTD);
        break;
      }
      note_damage(file, front_offset(file), "a message in it is malformed");
    }
    input->at = packets.at;
  }
  return TD_STEP_YIELD;
}

static void stop_perfetto(void *state) {
  pf_reader *reader = &((perfetto_file *)state)->reader;
  td_pf_bind_samples(reader);
  td_pf_report_unshown(reader);
  for (size_t i = 0; i < reader->sequences.count; i++) td_pf_clear_sequence(reader, reader->sequences.at[i]);
}

static td_step read_stage(perfetto_file *file) {
  pf_trace *trace = file->reader.trace;
  if (trace->backlog.is_full && !td_pf_release(trace, false)) return TD_STEP_YIELD;
  if (file->stage == IN_PACKETS) return read_packets(file);
  if (file->stage == IN_COMPRESSED) return read_compressed(file);
  if (file->stage == IN_DAMAGE) return skip_damage(file);
  if (!td_pf_finish(trace)) return TD_STEP_YIELD;
  stop_perfetto(file);
  return TD_STEP_DONE;
}

/* Each yield costs a batch, so a change of stage is none. */
static td_step read_perfetto(void *state) {
  enum { STAGES_BETWEEN_YIELDS = 16 };
  perfetto_file *file = state;
  td_step step = TD_STEP_YIELD;
  for (int i = 0; i < STAGES_BETWEEN_YIELDS && step == TD_STEP_YIELD && !td_sink_full(file->reader.sink); i++)
    step = read_stage(file);
  return step;
}

static void *open_perfetto(const td_format_context *context) {
  td_heap *heap = context->heap;
  perfetto_file *file = TD_NEW(heap, perfetto_file);
  file->input = context->input;
  file->inflated.heap = heap;
  pf_reader *reader = &file->reader;
  reader->heap = reader->sequence_by_id.heap = heap;
  reader->sink = context->sink;
  reader->trace = td_pf_trace_new(heap, context->sink, context->input);
  reader->started = INT64_MIN;
  reader->sequence = td_pf_sequence(reader, 0);
  td_pf_clocks_init(&reader->clocks, heap);
  return file;
}

const td_format td_perfetto_format = {.name = "perfetto",
                                      .title = "Perfetto",
                                      .file_names = ".pftrace .perfetto-trace",
                                      .has_loose_slices = true,
                                      .sniff = td_pf_sniff,
                                      .open = open_perfetto,
                                      .read = read_perfetto,
                                      .stop = stop_perfetto};
