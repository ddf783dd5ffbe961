/* What an agent server and a host say to each other. docs/agent-server.md has the order. */
#pragma once

#define PLB_SERVER_PORT 62472
#define PLB_TOKEN_VARIABLE "PLUMBLINE_TOKEN"
/* Its last character is the protocol's version. */
#define PLB_SERVER_MAGIC "PLUMBSRV1"
#define PLB_SERVER_MAGIC_SIZE (sizeof PLB_SERVER_MAGIC - 1)
#define PLB_NONCE_SIZE 32
/* A proof is the HMAC-SHA256, under the token, of one of these, the server's nonce and the host's. */
#define PLB_PROOF_SIZE 32
#define PLB_PROVER_HOST 'H'
#define PLB_PROVER_SERVER 'S'
#define PLB_VERDICT_YES 'Y'
#define PLB_VERDICT_NO 'N'
/* Of a list of strings: a little-endian 32-bit size, then each with its NUL. */
#define PLB_SERVER_MAX_WORDS_SIZE (1u << 20)

/* The strings of the server's welcome. The words of a fixed program follow them. */
enum
{
  PLB_WELCOME_AGENT,
  PLB_WELCOME_ARCH,
  PLB_WELCOME_KERNEL,
  PLB_WELCOME_NAME,
  PLB_WELCOME_PROGRAM,
};

/* The abstract socket for adbd, where the secret is the ticket in the server's state file. */
#define PLB_SERVER_SOCKET "plumbline-agent-server"
#define PLB_SERVER_STATE_FILE "server"
