/* What an application may want to show of an outbox. */
#include "base/bytes.h"
#include "store/flight.h"
#include "store/lock.h"
#include "store/log.h"
#include "store/record.h"

enum { AT_KIND = 1 };

sigmote_status sigmote_outbox_progress(const sigmote_outbox *outbox, sigmote_outbox_facts *facts) {
    const sigmote_state *state = &outbox->state;
    *facts = (sigmote_outbox_facts){0};
    TRY(sigmote_outbox_lock(outbox));
    *facts = (sigmote_outbox_facts){
        .next = sigmote_pending_next(outbox),
        .confirmed = state->height == HEIGHT_UNSEEN ? state->finalized : state->confirmed.head,
        .final = state->finalized.next,
        .lost = sigmote_flight_lost(outbox),
        .lost_confirmed = state->lost,
        .set_aside = state->set_aside,
        .flights = state->flight_count,
        .sector_size = outbox->flash->sector_size,
        .sectors = outbox->flash->sector_count,
        .sectors_used = outbox->logs[0].sectors + outbox->logs[1].sectors + 1,
        .note_size = state->notes[SIGMOTE_NOTE_APPLICATION].size,
        .sealed = state->sealed,
        .rebuilt = state->rebuilt};
    memcpy(facts->first_stream, outbox->stream, sizeof facts->first_stream);
    memcpy(facts->stream, sigmote_outbox_stream(outbox), sizeof facts->stream);
    memcpy(facts->identity, state->identity, sizeof facts->identity);
    return sigmote_outbox_unlock(outbox, SIGMOTE_OK);
}

static sigmote_status describe(const sigmote_outbox *outbox, sigmote_flight_facts *facts,
                               size_t index) {
    const sigmote_state *state = &outbox->state;
    if (index >= state->flight_count) {
        return SIGMOTE_END;
    }
    const sigmote_flight *flight = &state->flights[index];
    uint64_t first = (index > 0 ? &flight[-1].outcome : &state->confirmed)->head.next;
    uint64_t count = flight->outcome.head.next - first;
    *facts = (sigmote_flight_facts){.first = first,
                                    .count = count,
                                    .terms = flight->terms,
                                    .size = flight->batch.size,
                                    .gap = count > 0 ? flight->outcome.gap : 0,
                                    .is_signed = flight->transaction.size > 0};
    sigmote_source batch = sigmote_record_source(outbox, outbox->journal.sector, flight->batch);
    return batch.size > AT_KIND ? sigmote_source_read(&batch, &facts->kind, AT_KIND, 1)
                                : SIGMOTE_OK;
}

sigmote_status sigmote_outbox_flight(const sigmote_outbox *outbox, sigmote_flight_facts *facts,
                                     size_t index) {
    *facts = (sigmote_flight_facts){0};
    TRY(sigmote_outbox_lock(outbox));
    return sigmote_outbox_unlock(outbox, describe(outbox, facts, index));
}
