#include "jobs/run/memo.h"

#include "base/fingerprint.h"

struct memo_entry {
    memo_key key;
    void *value; // NULL while it is being made
    void (*free)(void *value);
    size_t bytes;
    int holders;
    GList link;
};

static guint hash_key(const void *key) {
    uint64_t print = 0;
    fingerprint_add(&print, key, sizeof(memo_key));
    return (guint)(print >> 32);
}

static gboolean same_key(const void *a, const void *b) {
    return memcmp(a, b, sizeof(memo_key)) == 0;
}

static void free_entry(void *argument) {
    memo_entry *entry = argument;
    if (entry->value)
        entry->free(entry->value);
    g_free(entry);
}

void memo_init(memo *self, uint64_t most_bytes) {
    *self = (memo){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                   g_hash_table_new_full(hash_key, same_key, free_entry, NULL), .most_bytes = most_bytes};
}

void memo_free(memo *self) {
    g_hash_table_unref(self->entries);
}

static void make_entry(memo *self, memo_entry *entry, const memo_maker *maker) {
    pthread_mutex_unlock(&self->lock);
    void *value = maker->make(maker->user, &entry->bytes);
    pthread_mutex_lock(&self->lock);
    entry->value = value;
    self->bytes += value ? entry->bytes + sizeof *entry : 0;
    while (self->bytes > self->most_bytes && self->idle.head) {
        memo_entry *oldest = g_queue_pop_head_link(&self->idle)->data;
        self->bytes -= oldest->bytes + sizeof *oldest;
        g_hash_table_remove(self->entries, oldest);
    }
    pthread_cond_broadcast(&self->made);
}

void *memo_get(memo *self, memo_key key, memo_maker maker, memo_entry **hold) {
    pthread_mutex_lock(&self->lock);
    memo_entry *entry;
    while ((entry = g_hash_table_lookup(self->entries, &key)) && !entry->value)
        pthread_cond_wait(&self->made, &self->lock);
    if (!entry) {
        entry = g_new(memo_entry, 1);
        *entry = (memo_entry){key, .free = maker.free, .holders = 1, .link.data = entry};
        g_hash_table_add(self->entries, entry);
        make_entry(self, entry, &maker);
    } else if (entry->holders++ == 0) {
        g_queue_unlink(&self->idle, &entry->link);
    }
    void *value = entry->value;
    *hold = value ? entry : NULL;
    if (!value)
        g_hash_table_remove(self->entries, entry);
    pthread_mutex_unlock(&self->lock);
    return value;
}

void memo_release(memo *self, memo_entry *hold) {
    if (!hold)
        return;
    pthread_mutex_lock(&self->lock);
    if (--hold->holders == 0)
        g_queue_push_tail_link(&self->idle, &hold->link);
    pthread_mutex_unlock(&self->lock);
}
