// The SystemC process. src/sigmote/platform/simulator.py starts it, in the folder of "job.bin":
//   models KEY=NUMBER... [--model NAME LIBRARY KEY=NUMBER...]...
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include "control.h"
#include "model.cpp" // One unit: SystemC's headers are most of the time to compile.
#include <csignal>
#include <dlfcn.h>
#include <fstream>
#include <sstream>
#include <sys/mman.h>
#include <sys/prctl.h>

using namespace sigmote;

static std::map<std::string, double> take_numbers(char **&argument) {
    std::map<std::string, double> numbers;
    for (const char *sign; *argument && (sign = std::strchr(*argument, '=')); argument++) {
        numbers[std::string(*argument, sign - *argument)] = std::stod(sign + 1);
    }
    return numbers;
}

static Factory *load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (library == nullptr) {
        throw std::runtime_error(dlerror());
    }
    void *factory = dlsym(library, "sigmote_model");
    if (factory == nullptr) {
        throw std::runtime_error("a model's file must end with SIGMOTE_MODEL(ItsClass)");
    }
    return reinterpret_cast<Factory *>(factory);
}

static link_shared &map_shared(int file) {
    void *memory = MAP_FAILED;
    if (ftruncate(file, sizeof(link_shared)) == 0) {
        memory = mmap(nullptr, sizeof(link_shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    if (memory == MAP_FAILED) {
        throw std::runtime_error("cannot map the shared memory");
    }
    return *static_cast<link_shared *>(memory);
}

int sc_main(int, char **argv) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char **argument = argv + 1;
    const auto given = take_numbers(argument);
    link_shared &shared = map_shared(given.at("shared"));
    Bus bus("_bus", Channel(given.at("link")),
            {uint64_t(given.at("ram")), uint64_t(given.at("ram_bytes"))},
            sc_core::sc_time(given.at("wake_us"), sc_core::SC_US));
    {
        std::ostringstream job;
        job << std::ifstream("job.bin", std::ios::binary).rdbuf();
        sc_core::sc_module_name name("_control");
        bus.attach(new Control({"control", {}, shared.slots}, Channel(given.at("host")), job.str(),
                               shared, bus));
    }
    while (*argument != nullptr) {
        const char *name = argument[1], *library = argument[2];
        argument += 3;
        bus.attach(load(library)({name, take_numbers(argument), &shared.slots[bus.models.size()]}));
    }
    bus.serve();
}
