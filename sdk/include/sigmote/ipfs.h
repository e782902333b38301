/* Stores a file on an IPFS node, through kubo's HTTP API, under the address that the device has
 * computed for it. */
#ifndef SIGMOTE_IPFS_H
#define SIGMOTE_IPFS_H

#include <sigmote/cid.h>
#include <sigmote/http.h>
#include <sigmote/json.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sigmote_ipfs_upload {
    sigmote_cid answered; /* What the node called the file, if it said. */
    char message[64];     /* The start of the node's error message, or "". */
    /* Private */
    sigmote_http *http;
    sigmote_source file;
    sigmote_cid cid;
    sigmote_json_reader reader;
    bool named;
    uint8_t field;
    char texts[240]; /* The path, then the content type. */
} sigmote_ipfs_upload;

/* `cid` is what `sigmote_cid_compute` gave for `file` and `options`. The endpoint's URL is the
 * API's root, such as http://127.0.0.1:5001. `upload` must stay in place until it is done. */
sigmote_status sigmote_ipfs_add_start(sigmote_ipfs_upload *upload, sigmote_http *http,
                                      const sigmote_cid *cid, const sigmote_cid_options *options,
                                      const sigmote_source *file);

/* SIGMOTE_PENDING until the stream is ready again; SIGMOTE_OK once the node has taken the file and
 * named it `cid`; SIGMOTE_ERR_CHECKSUM if it named it otherwise. It is safe to upload again. */
sigmote_status sigmote_ipfs_add_poll(sigmote_ipfs_upload *upload);

#ifdef __cplusplus
}
#endif
#endif
