#include "exchange/front/codecs.h"

#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Enough for `xz -9` and `zstd --ultra -22`. */
#define MAX_WINDOW_LOG 27
/* A step that meets damage loses what it had unpacked. */
#define MAX_ZLIB_STEP (32u << 10)

static gpointer
begin_gzip (void)
{
  return g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
}

static gpointer
begin_deflate (void)
{
  return g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW);
}

static PlbUnpackResult
step_zlib (gpointer converter, PlbUnpackStep *step)
{
  g_autoptr (GError) error = NULL;
  GConverterResult result = g_converter_convert (converter, step->in, step->in_size, step->out,
                                                 MIN (step->out_size, MAX_ZLIB_STEP), G_CONVERTER_NO_FLAGS,
                                                 &step->in_size, &step->out_size, &error);

  if (result != G_CONVERTER_ERROR)
    return result == G_CONVERTER_FINISHED ? PLB_UNPACK_FINISHED : PLB_UNPACK_MORE;
  step->in_size = step->out_size = 0;
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT) ? PLB_UNPACK_MORE : PLB_UNPACK_DAMAGED;
}

static gpointer
begin_zstd (void)
{
  ZSTD_DCtx *context = ZSTD_createDCtx ();

  if (context == NULL)
    g_error ("out of memory");
  ZSTD_DCtx_setParameter (context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
  return context;
}

static PlbUnpackResult
step_zstd (gpointer context, PlbUnpackStep *step)
{
  ZSTD_inBuffer in = { step->in, step->in_size };
  ZSTD_outBuffer out = { step->out, step->out_size };
  size_t result = ZSTD_decompressStream (context, &out, &in);

  step->in_size = in.pos;
  step->out_size = out.pos;
  if (ZSTD_getErrorCode (result) == ZSTD_error_frameParameter_windowTooLarge)
    return PLB_UNPACK_TOO_WIDE;
  return ZSTD_isError (result) ? PLB_UNPACK_DAMAGED : result == 0 ? PLB_UNPACK_FINISHED : PLB_UNPACK_MORE;
}

static void
end_zstd (gpointer context)
{
  ZSTD_freeDCtx (context);
}

static gpointer
begin_xz (void)
{
  lzma_stream *stream = g_new0 (lzma_stream, 1);

  if (lzma_stream_decoder (stream, 1u << MAX_WINDOW_LOG, 0) != LZMA_OK)
    g_error ("out of memory");
  return stream;
}

static PlbUnpackResult
step_xz (gpointer state, PlbUnpackStep *step)
{
  lzma_stream *stream = state;

  stream->next_in = step->in;
  stream->avail_in = step->in_size;
  stream->next_out = step->out;
  stream->avail_out = step->out_size;

  lzma_ret result = lzma_code (stream, LZMA_RUN);
  step->in_size -= stream->avail_in;
  step->out_size -= stream->avail_out;
  if (result == LZMA_OK || result == LZMA_BUF_ERROR)
    return PLB_UNPACK_MORE;
  if (result == LZMA_MEMLIMIT_ERROR)
    return PLB_UNPACK_TOO_WIDE;
  return result == LZMA_STREAM_END ? PLB_UNPACK_FINISHED : PLB_UNPACK_DAMAGED;
}

static void
end_xz (gpointer stream)
{
  lzma_end (stream);
  g_free (stream);
}

const PlbInputCodec plb_deflate_codec = { "", 0, begin_deflate, step_zlib, g_object_unref };

const PlbInputCodec *
plb_input_codec_find (const guint8 *head, gsize size)
{
  static const PlbInputCodec codecs[] = {
    { "\x1f\x8b", 2, begin_gzip, step_zlib, g_object_unref },
    { "\x28\xb5\x2f\xfd", 4, begin_zstd, step_zstd, end_zstd },
    { "\3757zXZ", 6, begin_xz, step_xz, end_xz },
  };

  for (guint i = 0; i < G_N_ELEMENTS (codecs); i++)
    if (size == 0 || memcmp (head, codecs[i].magic, MIN (size, codecs[i].magic_size)) == 0)
      return &codecs[i];
  return NULL;
}
