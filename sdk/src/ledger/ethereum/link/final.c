/* Which head lies in a block that is final, or as deep as was asked for.
 *
 * The node is asked for the head in that block. If it no longer has that state, an anchor serves:
 * the head as it was read at a new block's hash, which counts once that very block is final. */
#include "base/bytes.h"
#include "ledger/ethereum/link/parts.h"

static void set_block_query(sigmote_eth_link *self, size_t index, sigmote_eth_block_tag at,
                            uint64_t block) {
    self->queries[index] = (sigmote_eth_query){.method = SIGMOTE_RPC_BLOCK,
                                               .at = at,
                                               .block = block,
                                               .out = self->answers[index],
                                               .capacity = sizeof self->answers[index]};
}

/* Whether the stream may have gone through `head` on its way to `latest`. */
static bool precedes(const sigmote_head *head, const sigmote_head *latest) {
    return head->next < latest->next || sigmote_head_equal(head, latest);
}

static void report(sigmote_view *view, const sigmote_head *head) {
    if (head->next > view->finalized.next && precedes(head, &view->latest)) {
        view->finalized = *head;
        if (!view->undoable) {
            view->settled = *head;
        }
    }
}

static sigmote_status report_latest(sigmote_view *view) {
    view->undoable = false;
    view->settled = view->finalized = view->latest;
    return SIGMOTE_END;
}

/* False if the node lacks the state. That far back the registry, or this key's entry in it, may
 * not have existed. */
static bool report_old_head(sigmote_view *view, const sigmote_eth_query *call) {
    sigmote_status standing;
    sigmote_head head;
    sigmote_status status = sigmote_eth_link_standing(&standing, &head, call);
    if (status == SIGMOTE_OK && standing != SIGMOTE_ERR_NOT_REGISTERED) {
        report(view, &head);
    }
    return status == SIGMOTE_OK || status == SIGMOTE_ERR_NO_CONTRACT;
}

static bool is_within(const sigmote_anchor *anchor, uint64_t height) {
    return anchor->height > 0 && anchor->height <= height;
}

/* An anchor stays until its rows have been freed, since the client may not act on a view. */
static void drop_if_useless(sigmote_anchor *anchor, const sigmote_view *view,
                            const sigmote_head *confirmed) {
    if (anchor->head.next <= confirmed->next ||
        (is_within(anchor, view->height) && !precedes(&anchor->head, &view->latest))) {
        *anchor = (sigmote_anchor){0};
    }
}

static void tidy_anchors(sigmote_eth_link *self, const sigmote_view *view,
                         const sigmote_head *confirmed) {
    if (self->link.anchor.height == 0) { /* The client clears it for a new stream. */
        self->newest.height = 0;
    }
    drop_if_useless(&self->link.anchor, view, confirmed);
    drop_if_useless(&self->newest, view, confirmed);
    if (self->link.anchor.height == 0) {
        self->link.anchor = self->newest;
        self->newest = (sigmote_anchor){0};
    }
}

static bool holds_latest(const sigmote_anchor *anchor, const sigmote_view *view) {
    return is_within(anchor, view->height) && sigmote_head_equal(&anchor->head, &view->latest);
}

static sigmote_status start_anchor(sigmote_eth_link *self, const sigmote_view *view) {
    if (holds_latest(&self->link.anchor, view) || holds_latest(&self->newest, view)) {
        return SIGMOTE_END;
    }
    set_block_query(self, 0, SIGMOTE_AT_LATEST, 0);
    return sigmote_eth_link_ask(self, STEP_ANCHOR_BLOCK, 0, 1);
}

static sigmote_status ask_anchor_head(sigmote_eth_link *self) {
    TRY(self->queries[0].status);
    sigmote_eth_link_ask_standing(self, 1, SIGMOTE_AT_HASH, 0);
    return sigmote_eth_link_ask(self, STEP_ANCHOR_HEAD, 1, 2);
}

static sigmote_status keep_anchor(sigmote_eth_link *self) {
    sigmote_status standing;
    sigmote_anchor anchor = {.height = self->queries[0].number};
    TRY(sigmote_eth_link_standing(&standing, &anchor.head, &self->queries[1]));
    memcpy(anchor.block, self->answers[0], sizeof anchor.block);
    *(self->link.anchor.height == 0 ? &self->link.anchor : &self->newest) = anchor;
    return SIGMOTE_END;
}

/* The later of those that lie at a final height, if either does. */
static sigmote_anchor *ripe_anchor(sigmote_eth_link *self) {
    return is_within(&self->newest, self->final_height) ? &self->newest : &self->link.anchor;
}

static sigmote_status by_anchors(sigmote_eth_link *self, const sigmote_view *view) {
    const sigmote_anchor *anchor = ripe_anchor(self);
    if (!is_within(anchor, self->final_height)) {
        return start_anchor(self, view);
    }
    set_block_query(self, 0, SIGMOTE_AT_BLOCK, anchor->height);
    return sigmote_eth_link_ask(self, STEP_ANCHOR_CHECK, 0, 1);
}

static sigmote_status check_anchor(sigmote_eth_link *self, sigmote_view *view) {
    sigmote_anchor *anchor = ripe_anchor(self);
    TRY(self->queries[0].status);
    if (memcmp(anchor->block, self->answers[0], sizeof anchor->block) == 0) {
        report(view, &anchor->head);
    } else {
        *anchor = (sigmote_anchor){0};
    }
    return start_anchor(self, view);
}

static sigmote_status by_depth(sigmote_eth_link *self, const sigmote_view *view, uint32_t depth) {
    /* A young chain cannot show yet whether the node will keep the state. */
    if (view->height < depth) {
        return start_anchor(self, view);
    }
    self->final_height = view->height - depth;
    sigmote_eth_link_ask_standing(self, 0, SIGMOTE_AT_BLOCK, self->final_height);
    return sigmote_eth_link_ask(self, STEP_OLD_HEAD, 0, 1);
}

static sigmote_status by_final_block(sigmote_eth_link *self, sigmote_view *view) {
    const sigmote_eth_query *final = &self->queries[0];
    const sigmote_eth_query *latest = &self->queries[1];
    if (self->consensus == CONSENSUS_UNKNOWN && latest->status == SIGMOTE_OK) {
        self->consensus = latest->final_at_once ? CONSENSUS_FINAL_AT_ONCE : CONSENSUS_UNDOABLE;
    }
    if (self->consensus == CONSENSUS_FINAL_AT_ONCE) {
        return report_latest(view);
    }
    if (final->status == SIGMOTE_OK) {
        self->knows_finalized = true;
        self->final_height = final->number;
        return by_anchors(self, view);
    }
    /* Finality can lag by far more than the safe depth. So that depth serves only for a node that
     * plainly has no final block, and never had one: a restart makes a node forget it for a time.
     */
    bool has_none = final->status == SIGMOTE_ERR_NOT_FOUND && !self->knows_finalized;
    return has_none ? by_depth(self, view, SIGMOTE_SAFE_DEPTH) : SIGMOTE_END;
}

static sigmote_status begin(sigmote_eth_link *self, sigmote_view *view,
                            const sigmote_head *confirmed) {
    uint32_t depth = self->config.depth;
    tidy_anchors(self, view, confirmed);
    if (depth == SIGMOTE_DEPTH_NONE || (depth == 0 && self->consensus == CONSENSUS_FINAL_AT_ONCE)) {
        return report_latest(view);
    }
    view->undoable = depth == 0;
    view->settled = depth == 0 ? view->latest : *confirmed;
    view->finalized = *confirmed;
    if (depth == 0 && report_old_head(view, &self->queries[ASK_FINALIZED])) {
        self->knows_finalized = true;
        return SIGMOTE_END;
    }
    if (view->latest.next <= confirmed->next) {
        return SIGMOTE_END;
    }
    if (depth > 0) {
        return by_depth(self, view, depth);
    }
    set_block_query(self, 0, SIGMOTE_AT_FINALIZED, 0);
    set_block_query(self, 1, SIGMOTE_AT_LATEST, 0);
    return sigmote_eth_link_ask(self, STEP_FINAL_BLOCK, 0,
                                self->consensus == CONSENSUS_UNKNOWN ? 2 : 1);
}

/* SIGMOTE_OK when another round trip has been answered, SIGMOTE_END when the view is whole. */
static sigmote_status step(sigmote_eth_link *self, sigmote_view *view,
                           const sigmote_head *confirmed) {
    switch (self->step) {
    case STEP_FINAL_BLOCK:
        return by_final_block(self, view);
    case STEP_OLD_HEAD:
        return report_old_head(view, self->queries) ? SIGMOTE_END : by_anchors(self, view);
    case STEP_ANCHOR_CHECK:
        return check_anchor(self, view);
    case STEP_ANCHOR_BLOCK:
        return ask_anchor_head(self);
    case STEP_ANCHOR_HEAD:
        return keep_anchor(self);
    default:
        return begin(self, view, confirmed);
    }
}

sigmote_status sigmote_eth_link_settle(sigmote_eth_link *self, sigmote_view *view,
                                       const sigmote_head *confirmed) {
    sigmote_status status;
    do {
        status = step(self, view, confirmed);
    } while (status == SIGMOTE_OK);
    return status == SIGMOTE_END ? SIGMOTE_OK : status;
}
