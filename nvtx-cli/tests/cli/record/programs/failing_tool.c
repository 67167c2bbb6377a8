// A tool that installs its callbacks and then fails, so that none may be called.
#include "common.h"

static void trap(void) { _exit(98); }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxCallbackModule modules[] = {NVTX_CB_MODULE_CORE, NVTX_CB_MODULE_CORE2};
    for (int index = 0; index < 2; index++) {
        NvtxFunctionTable table;
        unsigned size;
        CHECK(callbacks->GetModuleFunctionTable(modules[index], &table, &size));
        for (unsigned id = 1; id < size; id++) *table[id] = trap;
    }
    puts("tool failed");
    return 0;
}
