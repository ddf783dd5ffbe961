/* The RSA keys by which devices know this computer. They are adb's own files, so a device that has allowed
 * adb has allowed Plumbline. */
#pragma once

#include <gio/gio.h>
#include <openssl/types.h>

#define PLB_ADB_TOKEN_SIZE 20
#define PLB_ADB_SIGNATURE_SIZE 256

typedef EVP_PKEY PlbAdbKey;

/* Reads @folder/adbkey, which is made if absent and never overwritten, then @vendor_paths (nullable): files,
 * and folders of *.adb_key, joined by colons. Returns: (transfer full) (nullable) (element-type PlbAdbKey) */
GPtrArray *plb_adb_keys_load (const char *folder, const char *vendor_paths, GError **error);
/* The same for ~/.android and ADB_VENDOR_KEYS. */
GPtrArray *plb_adb_keys_load_own (GError **error);

gboolean plb_adb_key_sign (PlbAdbKey *self, const guint8 token[PLB_ADB_TOKEN_SIZE],
                           guint8 out[PLB_ADB_SIGNATURE_SIZE]);
/* Returns: (transfer full): the public half, as in adbkey.pub */
char *plb_adb_key_dup_public (PlbAdbKey *self);
/* Returns: (transfer full) (nullable): a certificate that @self has signed for itself */
X509 *plb_adb_key_certify (PlbAdbKey *self);
