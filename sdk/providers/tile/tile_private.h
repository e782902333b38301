#ifndef SIGMOTE_TILE_PRIVATE_H
#define SIGMOTE_TILE_PRIVATE_H

#include <sigmote/tile.h>

/* SIGMOTE_OK once no job is in flight. One that was is finished, and its status dropped. */
sigmote_status sigmote_tile_settle(sigmote_tile *tile);

#endif
