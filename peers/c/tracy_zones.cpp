// Counts the zones that Tracy's client sends to a viewer, by the sizes in Tracy's own headers.
#include <cstdlib>
#include <sys/socket.h>

#include "TracyProtocol.hpp"
#include "TracyQueue.hpp"
#include "tracy_lz4.hpp"

using namespace tracy;

static void receive(int socket, void *into, size_t size) {
    if (recv(socket, into, size, MSG_WAITALL) != ssize_t(size)) abort();
}

extern "C" void tracy_greet(int socket) {
    send(socket, HandshakeShibboleth, HandshakeShibbolethSize, 0);
    send(socket, &ProtocolVersion, sizeof ProtocolVersion, 0);
    HandshakeStatus status;
    receive(socket, &status, sizeof status);
    if (status != HandshakeWelcome) abort();
    WelcomeMessage welcome;
    receive(socket, &welcome, sizeof welcome);
}

// The zones that end in the next frame.
extern "C" uint64_t tracy_next_zones(int socket) {
    // A frame may refer to the one before it.
    static char packed[LZ4Size], frames[2][TargetFrameSize];
    static LZ4_streamDecode_t *stream = LZ4_createStreamDecode();
    static int turn;

    lz4sz_t packed_size;
    receive(socket, &packed_size, sizeof packed_size);
    if (packed_size > LZ4Size) abort();
    receive(socket, packed, packed_size);
    char *frame = frames[turn ^= 1];
    int size = LZ4_decompress_safe_continue(stream, packed, frame, packed_size, TargetFrameSize);

    uint64_t zones = 0;
    int at = 0;
    while (at < size) {
        auto type = QueueType(frame[at]);
        // Items with text come only in answer to a query, or for zones that have text.
        if (type >= QueueType::StringData) abort();
        zones += type == QueueType::ZoneEnd || type == QueueType::ZoneEnd32 || type == QueueType::ZoneEnd16;
        at += QueueDataSize[int(type)];
    }
    if (at != size) abort();
    return zones;
}
