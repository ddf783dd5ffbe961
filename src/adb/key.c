#include "config.h"

#include "adb/key.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <unistd.h>

#include "adb/socket.h"

#define BITS 2048
#define MODULUS_SIZE (BITS / 8)
#define DAY_S (24L * 3600)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BIGNUM, BN_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BN_CTX, BN_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EVP_PKEY_CTX, EVP_PKEY_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (X509, X509_free)

/* Android's form of a public key. All of it is little-endian. */
typedef struct
{
  guint32 n_words;
  guint32 inverse; /* -1 / modulus, in 32 bits */
  guint8 modulus[MODULUS_SIZE];
  guint8 square[MODULUS_SIZE]; /* of 2^BITS, modulo the modulus */
  guint32 exponent;
} PublicKey;

G_STATIC_ASSERT (sizeof (PublicKey) == 524);

char *
plb_adb_key_dup_public (PlbAdbKey *self)
{
  g_autoptr (BN_CTX) context = BN_CTX_new ();
  g_autoptr (BIGNUM) square = BN_new ();
  g_autoptr (BIGNUM) modulus = NULL;
  g_autoptr (BIGNUM) exponent = NULL;
  PublicKey key = { GUINT32_TO_LE (MODULUS_SIZE / 4) };
  guint32 low;

  if (!EVP_PKEY_get_bn_param (self, OSSL_PKEY_PARAM_RSA_N, &modulus)
      || !EVP_PKEY_get_bn_param (self, OSSL_PKEY_PARAM_RSA_E, &exponent) || !BN_set_bit (square, 2 * BITS)
      || !BN_mod (square, square, modulus, context))
    g_error ("out of memory");
  BN_bn2lebinpad (modulus, key.modulus, sizeof key.modulus);
  BN_bn2lebinpad (square, key.square, sizeof key.square);
  key.exponent = GUINT32_TO_LE (BN_get_word (exponent));

  /* An odd number is its own inverse in three bits, and each of Newton's steps doubles them. */
  memcpy (&low, key.modulus, sizeof low);
  low = GUINT32_FROM_LE (low);
  guint32 inverse = low;
  for (int i = 0; i < 4; i++)
    inverse *= 2 - low * inverse;
  key.inverse = GUINT32_TO_LE (0 - inverse);

  g_autofree char *text = g_base64_encode ((const guchar *) &key, sizeof key);
  return g_strdup_printf ("%s %s@%s", text, g_get_user_name (), g_get_host_name ());
}

/* The token stands in for a SHA-1 digest, and is not hashed again. */
gboolean
plb_adb_key_sign (PlbAdbKey *self, const guint8 token[PLB_ADB_TOKEN_SIZE], guint8 out[PLB_ADB_SIGNATURE_SIZE])
{
  g_autoptr (EVP_PKEY_CTX) context = EVP_PKEY_CTX_new (self, NULL);
  size_t size = PLB_ADB_SIGNATURE_SIZE;

  return EVP_PKEY_sign_init (context) > 0 && EVP_PKEY_CTX_set_signature_md (context, EVP_sha1 ()) > 0
         && EVP_PKEY_sign (context, out, &size, token, PLB_ADB_TOKEN_SIZE) > 0;
}

X509 *
plb_adb_key_certify (PlbAdbKey *self)
{
  g_autoptr (X509) certificate = X509_new ();
  X509_NAME *name = X509_get_subject_name (certificate);
  gboolean ok = X509_set_version (certificate, X509_VERSION_3)
                && ASN1_INTEGER_set (X509_get_serialNumber (certificate), 1)
                && X509_gmtime_adj (X509_getm_notBefore (certificate), -DAY_S)
                && X509_gmtime_adj (X509_getm_notAfter (certificate), 3650 * DAY_S)
                && X509_NAME_add_entry_by_txt (name, "CN", MBSTRING_ASC, (const guchar *) "Adb", -1, -1, 0)
                && X509_set_issuer_name (certificate, name) && X509_set_pubkey (certificate, self)
                && X509_sign (certificate, self, EVP_sha256 ());

  return ok ? g_steal_pointer (&certificate) : NULL;
}

static PlbAdbKey *
read_key (const char *path)
{
  g_autoptr (BIO) file = BIO_new_file (path, "re");
  /* With a password given, an encrypted key fails instead of prompting. */
  g_autoptr (EVP_PKEY) key = file != NULL ? PEM_read_bio_PrivateKey (file, NULL, NULL, (char[]){ "" }) : NULL;

  ERR_clear_error ();
  return key != NULL && EVP_PKEY_is_a (key, "RSA") && EVP_PKEY_get_bits (key) == BITS ? g_steal_pointer (&key)
                                                                                      : NULL;
}

/* The file appears whole or not at all. Returns: 0 or an errno, which is EEXIST if it was there */
static int
write_new (const char *path, const char *text, gsize size, int mode)
{
  g_autofree char *partial = g_strconcat (path, ".XXXXXX", NULL);
  int fd = g_mkstemp_full (partial, O_WRONLY | O_CLOEXEC, mode);

  if (fd < 0)
    return errno;
  errno = ENOSPC;
  int number
      = write (fd, text, size) == (gssize) size && fsync (fd) == 0 && link (partial, path) == 0 ? 0 : errno;
  close (fd);
  g_unlink (partial);
  return number;
}

static int
make_key (const char *folder, const char *path)
{
  g_autoptr (EVP_PKEY) key = EVP_RSA_gen (BITS);
  g_autoptr (BIO) memory = BIO_new (BIO_s_mem ());
  char *text = NULL;

  if (key == NULL || !PEM_write_bio_PrivateKey (memory, key, NULL, NULL, 0, NULL, NULL))
    return ENOTSUP;
  if (g_mkdir_with_parents (folder, 0750) != 0)
    return errno;

  long size = BIO_get_mem_data (memory, &text);
  int number = write_new (path, text, (gsize) size, 0600);
  if (number == 0)
    {
      g_autofree char *public_path = g_strconcat (path, ".pub", NULL);
      g_autofree char *public_text = plb_adb_key_dup_public (key);

      write_new (public_path, public_text, strlen (public_text), 0644);
    }
  return number == EEXIST ? 0 : number;
}

static void
add_vendor_keys (GPtrArray *keys, const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  PlbAdbKey *key;

  if (folder == NULL && (key = read_key (path)) != NULL)
    g_ptr_array_add (keys, key);
  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);

      if (g_str_has_suffix (name, ".adb_key") && (key = read_key (file)) != NULL)
        g_ptr_array_add (keys, key);
    }
}

GPtrArray *
plb_adb_keys_load (const char *folder, const char *vendor_paths, GError **error)
{
  g_autofree char *path = g_build_filename (folder, "adbkey", NULL);
  g_autofree char *name = g_filename_display_name (path);
  g_auto (GStrv) others = g_strsplit (vendor_paths != NULL ? vendor_paths : "", ":", -1);

  /* A link's thread may still be decrypting when the process exits. */
  OPENSSL_init_crypto (OPENSSL_INIT_NO_ATEXIT, NULL);

  int number = g_file_test (path, G_FILE_TEST_EXISTS) ? 0 : make_key (folder, path);
  PlbAdbKey *key = number == 0 ? read_key (path) : NULL;
  if (number != 0)
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                 _ ("Could not make the adb key %s: %s. Make its folder writable."), name,
                 g_strerror (number));
  else if (key == NULL)
    g_set_error (error, PLB_ADB_ERROR, PLB_ADB_ERROR_FAILED,
                 _ ("The adb key %s is unreadable, or is not an unencrypted 2048-bit RSA key. Move it away, "
                    "and a new one is made."),
                 name);
  if (key == NULL)
    return NULL;

  GPtrArray *keys = g_ptr_array_new_with_free_func ((GDestroyNotify) EVP_PKEY_free);
  g_ptr_array_add (keys, key);
  for (char **other = others; *other != NULL; other++)
    add_vendor_keys (keys, *other);
  return keys;
}

GPtrArray *
plb_adb_keys_load_own (GError **error)
{
  g_autofree char *folder = g_build_filename (g_get_home_dir (), ".android", NULL);

  return plb_adb_keys_load (folder, g_getenv ("ADB_VENDOR_KEYS"), error);
}
