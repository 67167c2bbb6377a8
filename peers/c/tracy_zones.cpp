// Counts the zones that Tracy's client sends to a viewer, by the sizes in Tracy's own headers.
#include <cassert>
#include <sys/socket.h>

#include "TracyProtocol.hpp"
#include "TracyQueue.hpp"
#include "tracy_lz4.hpp"

using namespace tracy;

static void receive(int socket, void *into, size_t size) {
    ssize_t received = recv(socket, into, size, MSG_WAITALL);
    assert(received == ssize_t(size));
}

extern "C" void tracy_greet(int socket) {
    send(socket, HandshakeShibboleth, HandshakeShibbolethSize, 0);
    send(socket, &ProtocolVersion, sizeof ProtocolVersion, 0);
    HandshakeStatus status;
    receive(socket, &status, sizeof status);
    assert(status == HandshakeWelcome);
    WelcomeMessage welcome;
    receive(socket, &welcome, sizeof welcome);
}

// The zones that end in the next frame.
extern "C" uint64_t tracy_next_zones(int socket) {
    // A frame may refer to those before it, so they are laid out as in the client's ring.
    static char packed[LZ4Size], ring[3 * TargetFrameSize];
    static LZ4_streamDecode_t *stream = LZ4_createStreamDecode();
    static size_t next;

    lz4sz_t packed_size;
    receive(socket, &packed_size, sizeof packed_size);
    assert(packed_size <= LZ4Size);
    receive(socket, packed, packed_size);
    char *frame = ring + next;
    int size = LZ4_decompress_safe_continue(stream, packed, frame, packed_size, TargetFrameSize);
    next = next + size > 2 * TargetFrameSize ? 0 : next + size;

    uint64_t zones = 0;
    int at = 0;
    while (at < size) {
        auto type = QueueType(frame[at]);
        // Long texts come only in answer to a query. Short ones are in the client's own log.
        assert(type != QueueType::SingleStringData && type != QueueType::SecondStringData);
        assert(type < QueueType::StringData);
        zones += type == QueueType::ZoneEnd || type == QueueType::ZoneEnd32 || type == QueueType::ZoneEnd16;
        at += QueueDataSize[int(type)];
        if (type == QueueType::SingleStringData8 || type == QueueType::SecondStringData8)
            at += 1 + uint8_t(frame[at]);
    }
    assert(at == size);
    return zones;
}
