/* The mock CUPTI's range profiler and PC sampling. NVIDIA's own CUPTI checks the metrics' names and
 * schedules them, for a GH100. A use that NVIDIA's manual rules out ends the program.
 *
 * A thread of `horner` makes one FP64 multiply-add a round, and stores a double. One of any other
 * kernel does what saxpy's does. Of a function's first PLACES instructions, the nth is sampled
 * once as it issues and n times as it waits for memory. */
#include "mock.h"
#include <cupti_pcsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PLACES = 14, PLACES_A_READ = 5, REASONS = 4 };

#define REQUIRE(fact) ((fact) ? (void)0 : (fprintf(stderr, "CUPTI needs %s\n", #fact), abort()))
#define REAL(name) ((__typeof__(name) *)dlsym(real_cupti(), #name))

struct data {
    size_t ranges;
    struct mock_kernel kernel;
};

static struct CUpti_RangeProfiler_Object {
    int is_enabled, is_started;
    struct data *data, taken;
} profiler;
static struct {
    int is_enabled, has_control, is_started, left;
    struct mock_kernel kernel;
} sampler;
static int is_initialized;
static uint64_t latest_cubin;

static int has_fault(const char *name) {
    return !strcmp(getenv("MOCK_CUPTI") ?: "", name);
}

static void *real_cupti(void) {
    dlopen(REAL_FOLDER "libnvperf_host.so", RTLD_LAZY);
    return dlopen(REAL_FOLDER "libcupti.so.13", RTLD_LAZY | RTLD_DEEPBIND);
}

void mock_watch(const struct mock_kernel *kernel) {
    REQUIRE(!kernel->is_in_graph || !(profiler.is_enabled || sampler.is_started));
    if (profiler.is_started)
        profiler.taken = (struct data){profiler.taken.ranges + 1, *kernel};
    if (sampler.is_started)
        sampler.kernel = *kernel, sampler.left = PLACES;
}

CUptiResult cuptiGetCubinCrc(CUpti_GetCubinCrcParams *p) {
    p->cubinCrc = 0;
    for (size_t i = 0; i < p->cubinSize; i++)
        p->cubinCrc = 31 * p->cubinCrc + ((const uint8_t *)p->cubin)[i];
    return 0;
}

void mock_note_module(const CUpti_ModuleResourceData *module) {
    CUpti_GetCubinCrcParams query = {.cubinSize = module->cubinSize, .cubin = module->pCubin};
    cuptiGetCubinCrc(&query);
    latest_cubin = query.cubinCrc;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *p) {
    REQUIRE(!mock_is_tracing());
    return has_fault("denies") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : (is_initialized = 1, 0);
}
CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *p) {
    return REQUIRE(is_initialized), p->pChipName = "GH100", 0;
}
CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *p) {
    REQUIRE(is_initialized && !profiler.is_enabled && !sampler.is_enabled);
    return p->counterAvailabilityImageSize = 8, 0;
}
CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *p) {
    p->pCounterAvailabilityImage = NULL;
    return REAL(cuptiProfilerHostInitialize)(p);
}

#define FORWARD(name)                                                                              \
    CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params *p) {                  \
        return REAL(cuptiProfilerHost##name)(p);                                                   \
    }
FORWARD(Deinitialize)
FORWARD(GetMetricProperties)
FORWARD(ConfigAddMetrics)
FORWARD(GetConfigImageSize)
FORWARD(GetConfigImage)
FORWARD(GetNumOfPasses)

static double value_of(const char *metric, const struct mock_kernel *kernel) {
    int is_horner = !!strstr(kernel->name, "horner");
    double threads = kernel->threads, instructions = 16 + kernel->rounds;
    double bytes = threads * (is_horner ? 8 : 12), cycles = 1000 * kernel->ns;
    double touched = bytes * (strstr(kernel->name, "strided") ? 8 : 1);
    const struct {
        const char *part;
        double value;
    } values[] = {
        {"_op_ffma_", threads * !is_horner},
        {"_op_dfma_", threads * kernel->rounds},
        {"_op_hfma_", threads}, /* that loads a constant */
        {"_op_integer_", threads * 3},
        {"sass_inst_executed.", threads * instructions / 32},
        {"thread_inst_executed.", threads * instructions},
        {"bytes_mem_global.", bytes},
        {"bytes_mem_global_op_st.", threads * (is_horner ? 8 : 4)},
        {"executed_op_global.", threads * (is_horner ? 1 : 3) / 32},
        {"_sectors_", touched / 32},
        {"dram__bytes.", touched},
        {"l1tex__t_bytes.", touched},
        {"time_duration", kernel->ns},
        {"cycles_elapsed", cycles},
        {"smsp__cycles_active", 0.9 * cycles},
        {"issue_active", 0.2 * cycles},
        {"warps_active", 75},
        {"tensor", strstr(kernel->name, "tensor") ? 40 : 0},
    };
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (strstr(metric, values[i].part))
            return values[i].value;
    return 0;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *p) {
    const struct data *data = (const void *)p->pCounterDataImage;
    REQUIRE(p->rangeIndex < data->ranges);
    for (size_t i = 0; i < p->numMetrics; i++)
        p->pMetricValues[i] = value_of(p->ppMetricNames[i], &data->kernel);
    return 0;
}
CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *p) {
    REQUIRE(is_initialized && !profiler.is_enabled && !sampler.is_enabled);
    if (has_fault("is-busy"))
        return CUPTI_ERROR_HARDWARE_BUSY;
    usleep(5000); /* in which another thread could launch */
    return profiler = (CUpti_RangeProfiler_Object){1}, p->pRangeProfilerObject = &profiler, 0;
}
CUptiResult cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *p) {
    REQUIRE(profiler.is_enabled && p->maxNumRangeTreeNodes >= p->maxNumOfRanges);
    return p->counterDataSize = sizeof(struct data), 0;
}
CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params *p) {
    return profiler.data = memset(p->pCounterData, 0, p->counterDataSize), 0;
}
CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *p) {
    CUpti_Profiler_Host_GetNumOfPasses_Params query = {
        CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE, NULL, p->configSize,
        (uint8_t *)p->pConfig};
    REQUIRE(!cuptiProfilerHostGetNumOfPasses(&query) && query.numOfPasses == 1);
    REQUIRE(p->pCounterDataImage == (void *)profiler.data && p->numNestingLevels == 1);
    return REQUIRE(p->range == CUPTI_AutoRange && p->replayMode == CUPTI_UserReplay), 0;
}
CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *p) {
    return REQUIRE(profiler.data && mock_is_idle()), profiler.is_started = 1, 0;
}
CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *p) {
    return REQUIRE(profiler.is_started), profiler.is_started = 0, p->isAllPassSubmitted = 1, 0;
}
CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *p) {
    return REQUIRE(!profiler.is_started), *profiler.data = profiler.taken, 0;
}
CUptiResult cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *p) {
    return p->numTotalRanges = ((const struct data *)p->pCounterDataImage)->ranges, 0;
}
CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *p) {
    return REQUIRE(profiler.is_enabled && !profiler.is_started), profiler.is_enabled = 0;
}

CUptiResult cuptiPCSamplingEnable(CUpti_PCSamplingEnableParams *p) {
    REQUIRE(is_initialized && !profiler.is_enabled && !sampler.is_enabled && mock_is_idle());
    return sampler.is_enabled = 1, 0;
}
CUptiResult cuptiPCSamplingGetNumStallReasons(CUpti_PCSamplingGetNumStallReasonsParams *p) {
    return REQUIRE(sampler.is_enabled), *p->numStallReasons = REASONS, 0;
}
CUptiResult cuptiPCSamplingGetStallReasons(CUpti_PCSamplingGetStallReasonsParams *p) {
    const char *names[REASONS] = {"sample_count", "warps_issue_stalled_selected",
                                  "warps_issue_stalled_long_scoreboard",
                                  "warps_issue_stalled_long_scoreboard_not_issued"};
    for (size_t i = 0; i < p->numStallReasons; i++)
        p->stallReasonIndex[i] = 10 + i, sprintf(p->stallReasons[i], "smsp__pcsamp_%s", names[i]);
    return 0;
}
CUptiResult cuptiPCSamplingSetConfigurationAttribute(CUpti_PCSamplingConfigurationInfoParams *p) {
    for (size_t i = 0; i < p->numAttributes; i++) {
        CUpti_PCSamplingConfigurationInfo *one = &p->pPCSamplingConfigurationInfo[i];
        uint32_t number = one->attributeData.samplingPeriodData.samplingPeriod;
        if (one->attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD)
            REQUIRE(number >= 5 && number <= 31);
        if (one->attributeType ==
            CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL)
            sampler.has_control = number;
    }
    return 0;
}
CUptiResult cuptiPCSamplingStart(CUpti_PCSamplingStartParams *p) {
    return REQUIRE(sampler.has_control && mock_is_idle()), sampler.is_started = 1, 0;
}
CUptiResult cuptiPCSamplingStop(CUpti_PCSamplingStopParams *p) {
    return REQUIRE(sampler.is_started && mock_is_idle()), sampler.is_started = 0;
}
CUptiResult cuptiPCSamplingGetData(CUpti_PCSamplingGetDataParams *p) {
    CUpti_PCSamplingData *data = p->pcSamplingData;
    REQUIRE(sampler.is_enabled && data->collectNumPcs >= PLACES_A_READ);
    for (data->totalNumPcs = 0; sampler.left && data->totalNumPcs < PLACES_A_READ;) {
        CUpti_PCSamplingPCData *place = &data->pPcData[data->totalNumPcs++];
        uint32_t n = --sampler.left, samples[REASONS] = {n + 1, 1, n, n / 2};
        place->cubinCrc = latest_cubin, place->pcOffset = 16 * n;
        place->functionName = (char *)sampler.kernel.name;
        place->correlationId = sampler.kernel.correlation;
        place->stallReasonCount = REASONS;
        for (uint32_t i = 0; i < REASONS; i++)
            place->stallReason[i] = (CUpti_PCSamplingStallReason){10 + i, samples[i]};
    }
    return data->remainingNumPcs = sampler.left, 0;
}
CUptiResult cuptiPCSamplingDisable(CUpti_PCSamplingDisableParams *p) {
    return REQUIRE(sampler.is_enabled && !sampler.is_started), sampler.is_enabled = 0;
}

__attribute__((destructor)) static void check_the_end(void) {
    REQUIRE(!profiler.is_enabled && !sampler.is_enabled);
}
