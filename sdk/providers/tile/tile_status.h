/* What the tile's codes mean to an application, on bare metal and under Linux alike. */
#ifndef SIGMOTE_TILE_STATUS_H
#define SIGMOTE_TILE_STATUS_H

#include <sigmote/status.h>
#include <sigmote/tile_regs.h>
#include <stdint.h>

static inline sigmote_status status_of_code(uint32_t code) {
    switch (code) {
    case SIGMOTE_TILE_CODE_OK:
        return SIGMOTE_OK;
    case SIGMOTE_TILE_CODE_BAD_DESCRIPTOR:
    case SIGMOTE_TILE_CODE_WINDOW:
        return SIGMOTE_ERR_ARGUMENT;
    case SIGMOTE_TILE_CODE_UNSUPPORTED:
        return SIGMOTE_ERR_UNSUPPORTED;
    case SIGMOTE_TILE_CODE_SLOT_EMPTY:
        return SIGMOTE_ERR_NOT_FOUND;
    case SIGMOTE_TILE_CODE_SLOT_FULL:
        return SIGMOTE_ERR_FULL;
    case SIGMOTE_TILE_CODE_PRIVILEGE:
    case SIGMOTE_TILE_CODE_PURPOSE:
    case SIGMOTE_TILE_CODE_BAD_KEY:
    case SIGMOTE_TILE_CODE_BAD_POINT:
        return SIGMOTE_ERR_KEY;
    case SIGMOTE_TILE_CODE_TAG:
        return SIGMOTE_ERR_TAG;
    case SIGMOTE_TILE_CODE_BAD_SIGNATURE:
        return SIGMOTE_ERR_SIGNATURE;
    case SIGMOTE_TILE_CODE_ENTROPY:
        return SIGMOTE_ERR_ENTROPY;
    default:
        return SIGMOTE_ERR_PROVIDER;
    }
}

#endif
