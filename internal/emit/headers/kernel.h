/* What generated code needs on every target. It follows cpu.h or cuda.h. */
#ifndef GANGWAY_KERNEL_H
#define GANGWAY_KERNEL_H

/* One dimension's share of an element's offset, in 64 bits or, for the arrays that
   GW_NARROW speaks of, in as few as will do. */
#define GW_AT(i, lower, stride) (((gw_i8)(i) - (lower)) * (stride))
#define GW_NEAR(i, lower, stride) (((gw_index)(i) - (gw_index)(lower)) * (gw_index)(stride))

#define GW_DIM(view, d) ((const gw_dim *)((view) + 1))[d]

#define gw_on_device_i4(type) gw_on_device(gw_ctx, type)

/* The numbers are those of the openacc module. An emulated device passes for a GPU. */
GW_FN gw_i4 gw_on_device(const gw_context *context, gw_i4 type) {
  const gw_i4 host = 2, not_host = 3, nvidia = 4;
  return context->is_host ? type == host : type == not_host || type == nvidia;
}

GW_COLD void gw_send(const gw_context *context, gw_u4 ticket, gw_u4 tag, const void *payload, gw_i8 size) {
  gw_channel *channel = context->channel;
  size = size < 0 ? 0 : size;
  gw_u8 room = sizeof(gw_record) + (size + 7) / 8 * 8, start = gw_fetch_add(&channel->used, room);
  if (start + room <= channel->capacity) {
    gw_record *record = (gw_record *)(channel->data + start);
    record->ticket = ticket;
    record->size = size;
    gw_copy(record + 1, payload, size);
    gw_publish(&record->tag, tag);
  }
  if (tag >= GW_STOP) gw_halt(context);
}

#define gw_send_text(ticket, tag, text) gw_send(gw_ctx, ticket, tag, text, sizeof(text) - 1)
#define gw_begin(where) gw_open(gw_ctx, where, sizeof(where) - 1)

GW_COLD gw_u4 gw_open(const gw_context *context, const char *where, gw_i8 length) {
  gw_u4 ticket = gw_fetch_add(&context->channel->tickets, 1u);
  gw_send(context, ticket, GW_BEGIN, where, length);
  return ticket;
}

#define gw_allocate(bytes, where) gw_allocate_at(gw_ctx, bytes, where, sizeof(where) - 1)

GW_FN void *gw_allocate_at(const gw_context *gw_ctx, gw_i8 bytes, const char *where, gw_i8 length) {
  if (bytes <= 0) return GW_NO_BYTES;
  void *memory = gw_malloc(bytes);
  if (!memory) {
    gw_u4 ticket = gw_open(gw_ctx, where, length);
    gw_send_text(ticket, GW_CHARACTER, "the device's heap has no room for a private or temporary array; its size in bytes is ");
    gw_send(gw_ctx, ticket, GW_INTEGER, &bytes, sizeof bytes);
    gw_send(gw_ctx, ticket, GW_FAULT, 0, 0);
  }
  return memory;
}

#endif
