#include "board.h"
#include <esp_adc/adc_cali_scheme.h>
#include <esp_adc/adc_oneshot.h>

static adc_oneshot_unit_handle_t adc;
static adc_cali_handle_t calibration;

/* Without attenuation, the ADC spans at least 0.75 V, which is 75 °C. */
void lm35_start(void) {
    adc_oneshot_unit_init_cfg_t unit = {.unit_id = ADC_UNIT_1};
    adc_oneshot_chan_cfg_t channel = {.atten = ADC_ATTEN_DB_0, .bitwidth = ADC_BITWIDTH_DEFAULT};
    ESP_ERROR_CHECK(adc_oneshot_new_unit(&unit, &adc));
    ESP_ERROR_CHECK(adc_oneshot_config_channel(adc, CONFIG_LM35_ADC_CHANNEL, &channel));
#if ADC_CALI_SCHEME_CURVE_FITTING_SUPPORTED
    adc_cali_curve_fitting_config_t curve = {.unit_id = unit.unit_id, .atten = channel.atten};
    ESP_ERROR_CHECK(adc_cali_create_scheme_curve_fitting(&curve, &calibration));
#else
    adc_cali_line_fitting_config_t line = {.unit_id = unit.unit_id, .atten = channel.atten};
    ESP_ERROR_CHECK(adc_cali_create_scheme_line_fitting(&line, &calibration));
#endif
}

bool lm35_read(int *millivolts) {
    return adc_oneshot_get_calibrated_result(adc, calibration, CONFIG_LM35_ADC_CHANNEL,
                                             millivolts) == ESP_OK;
}
