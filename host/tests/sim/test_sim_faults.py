"""What the manual forbids, what is unverified and what is not modelled stops the chip."""

import pytest
from avr_programs import MILLISECOND, compile_c, start

from leafsign._sim.chip import SimulatorError

BUSY_AES = "aes_load(); AES.CTRL = AES_START_bm;"
BUSY_EEPROM = "load_eeprom_buffer(1, 0); nvm_start(NVM_CMD_WRITE_EEPROM_PAGE_gc, 0);"
LOCK = "NVM.DATA0 = 0xcf; nvm_run(NVM_CMD_WRITE_LOCK_BITS_gc, 0);"

IN_APPLICATION = [
    (BUSY_AES + "AES.KEY = 0;", "AES.KEY was accessed while"),
    (BUSY_AES + "(void)AES.STATE;", "AES.STATE was accessed while"),
    (BUSY_AES + "(void)AES.CTRL;", "AES.CTRL was accessed while"),
    (BUSY_AES + "aes_wait();" + BUSY_AES + "aes_wait(); AES.KEY = 0;", "accessed while"),
    ("aes_load(); AES.KEY = 0; AES.CTRL = AES_START_bm;", "partly loaded"),
    ("AES.CTRL = 2;", "bits 0x02 of AES.CTRL"),
    ("CLK.PSCTRL = 0;", "within four cycles"),
    ("CCP = CCP_IOREG_gc; DELAY(4); CLK.PSCTRL = 0;", "within four cycles"),
    ("CCP = CCP_IOREG_gc; RESULTS[0] = 0; CLK.PSCTRL = 0;", "within four cycles"),
    ("CCP = CCP_SPM_gc; CLK.PSCTRL = 0;", "within four cycles"),
    ("PMIC.CTRL = PMIC_IVSEL_bm;", "IVSEL must follow"),
    ("NVM.CTRLA = NVM_CMDEX_bm;", "CMDEX must follow"),
    ("_PROTECTED_WRITE(CLK.CTRL, 1);", "before it is ready"),
    ("open_115200(); DFLLRC32M.CTRL = 1; put(0);", "both DFLLs"),
    ("SLEEP.CTRL = SLEEP_SMODE_PDOWN_gc;", "SLEEP.CTRL"),
    ("PMIC.CTRL = NVM.INTCTRL = 1;", "I flag is clear"),
    ("PR.PRGEN = PR_AES_bm; AES.KEY = 0;", "power reduction"),
    ("PR.PRPD = PR_USART0_bm; USARTD0.CTRLB = 0;", "power reduction"),
    ("PR.PRPC = PR_TC1_bm; TCC1.CTRLA = 1;", "power reduction"),
    ("TCC0.CTRLA = 1; PR.PRPC = PR_TC0_bm;", "power reduction"),
    ("RTC.CTRL = 1;", "register at 0x0400 is not modelled"),
    ("TCC0.CTRLB = 1;", "not modelled"),
    ("RAMPD = 1; RESULTS[0] = 0;", "RAMP register"),
    ('RAMPZ = 1; __asm__("ld r0, Z" :: "z"(RESULTS));', "RAMP register"),
    ("RESULTS[0x1000] = 0;", "no memory at data address 0x004000"),
    ('SP = 0x2000; __asm__("push r0 $ push r0");', "stack left SRAM"),
    ('__asm__(".word 0x9204");', "opcode 0x9204"),
    ('__asm__("jmp 0x8000");', "erased flash"),
    ("reti();", "RETI outside"),
    ("USARTC0.CTRLB = USART_TXEN_bm; put(0);", "TX pin is not an output"),
    ("open_115200(); put(0); put(0); USARTC0.DATA = 0;", "DREIF is clear"),
    ("open_115200(); USARTC0.CTRLC = 0x23; put(0);", "8N1"),
    ("open_usart(&USARTC0, &PORTC, 0, 1); put(0);", "BSCALE 1 with BSEL 0"),
    ("open_usart(&USARTC0, &PORTC, 10, -7); put(0);", "BSCALE -7 with BSEL 10"),
    ("USARTC0.STATUS |= USART_TXCIF_bm;", "bits 0x20 of a USART's STATUS"),
    (LOCK + "_PROTECTED_WRITE(PMIC.CTRL, 0x41); sei(); NVM.INTCTRL = 1;", "read lock"),
    ("open_115200(); USARTD0.CTRLB = USART_RXEN_bm;", "one USART"),
    ("(void)MAPPED_EEPROM[0];", "without EEMAPEN"),
    ("NVM.CTRLB = NVM_EEMAPEN_bm; nvm_run(NVM_CMD_READ_EEPROM_gc, 0);", "while EEMAPEN"),
    (BUSY_EEPROM + "(void)MAPPED_EEPROM[0];", "EEPROM was read while"),
    (BUSY_EEPROM + "MAPPED_EEPROM[0] = 0;", "buffer was loaded while"),
    (BUSY_EEPROM + BUSY_EEPROM, "busy"),
    ("NVM.CMD = 0x23; RESULTS[0] = pgm_read_byte(0);", "while NVM.CMD is 0x23"),
    ("spm(NVM_CMD_LOAD_FLASH_BUFFER_gc, 0, 0);", "SPM outside the boot section"),
]
IN_BOOT = [
    ("spm(0x22, 0x8000, 0);", "application section was executed"),
    ("spm(0x22, 0x8000, 0); RESULTS[0] = pgm_read_byte(0);", "application section was read"),
    ("spm(0x22, 0x8000, 0); spm(0x22, 0x8000, 0);", "SPM while the NVM controller is busy"),
    ("spm(0x24, 0, 0);", "without being erased"),
    ("spm(0x23, 0, 0); spm(0x23, 0, 0);", "loaded twice"),
    ("spm(0x22, 0x21000, 0);", "outside the section"),
    ("spm(0x2f, 0x8000, 0);", "command 0x2f"),
    ('NVM.CMD = 0x22; __asm__("spm" :: "z"(0));', "SPM must follow"),
    (LOCK + "spm(0x22, 0x8000, 0);", "lock bits forbid SPM"),
    (LOCK + "NVM.CMD = 0; RESULTS[0] = pgm_read_byte(0);", "lock bits forbid LPM"),
]


def assert_stops(chip, image, message):
    start(chip, image)
    with pytest.raises(SimulatorError, match=f"{message}.*at flash address"):
        chip.run(100 * MILLISECOND)
    assert not chip.powered


@pytest.mark.parametrize(("statements", "message"), IN_APPLICATION)
def test_in_the_application(chip, statements, message):
    assert_stops(chip, compile_c(statements), message)


@pytest.mark.parametrize(("statements", "message"), IN_BOOT)
def test_in_the_boot_section(chip, statements, message):
    image = compile_c("boot();", f"IN_BOOT_SECTION void boot(void) {{ {statements} }}")
    assert_stops(chip, image, message)
