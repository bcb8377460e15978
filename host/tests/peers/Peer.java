import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.StringJoiner;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.pqc.crypto.lms.*;

/**
 * Bouncy Castle's HSS, answering one line for each line of input. Bytes are in hex.
 *
 * <pre>
 * verify KEY MESSAGE SIGNATURE  true or false
 * keygen H:W...                 the public key, given each level's height and width
 * sign MESSAGE                  the next signature of that key
 * time KEYS MESSAGE             median nanoseconds to make an H = 10, W4 key, to sign and to verify
 * </pre>
 */
public class Peer {
    private static final HexFormat HEX = HexFormat.of();
    private static final int SIGNATURES = 1024;
    private static final Map<String, LMSigParameters> TREES =
        Map.of("5", LMSigParameters.lms_sha256_n32_h5, "10", LMSigParameters.lms_sha256_n32_h10);
    private static final Map<String, LMOtsParameters> CHAINS =
        Map.of("1", LMOtsParameters.sha256_n32_w1, "2", LMOtsParameters.sha256_n32_w2,
               "4", LMOtsParameters.sha256_n32_w4, "8", LMOtsParameters.sha256_n32_w8);
    private static final HSSSigner signer = new HSSSigner();

    private static AsymmetricCipherKeyPair generate(String... levels) {
        LMSParameters[] parameters = new LMSParameters[levels.length];
        for (int i = 0; i < levels.length; i++) {
            String[] shape = levels[i].split(":");
            parameters[i] = new LMSParameters(TREES.get(shape[0]), CHAINS.get(shape[1]));
        }
        HSSKeyPairGenerator generator = new HSSKeyPairGenerator();
        generator.init(new HSSKeyGenerationParameters(parameters, new SecureRandom()));
        return generator.generateKeyPair();
    }

    private static byte[] use(AsymmetricCipherKeyPair pair) throws IOException {
        signer.init(true, pair.getPrivate());
        return ((HSSPublicKeyParameters)pair.getPublic()).getEncoded();
    }

    private static HSSSigner verifier(byte[] key) throws IOException {
        HSSSigner verifier = new HSSSigner();
        verifier.init(false, HSSPublicKeyParameters.getInstance(key));
        return verifier;
    }

    private static long median(long[] times) {
        Arrays.sort(times);
        return times[times.length / 2];
    }

    private static String time(int keys, byte[] message) throws IOException {
        long[] keygen = new long[keys];
        long[] sign = new long[keys * SIGNATURES], verify = new long[keys * SIGNATURES];
        for (int key = 0, done = 0; key < keys; key++) {
            long start = System.nanoTime();
            byte[] publicKey = use(generate("10:4"));
            keygen[key] = System.nanoTime() - start;
            HSSSigner verifier = verifier(publicKey);
            for (int leaf = 0; leaf < SIGNATURES; leaf++, done++) {
                start = System.nanoTime();
                byte[] signature = signer.generateSignature(message);
                long signed = System.nanoTime();
                if (!verifier.verifySignature(message, signature))
                    throw new IllegalStateException("its own signature is invalid");
                verify[done] = System.nanoTime() - signed;
                sign[done] = signed - start;
            }
        }
        StringJoiner line = new StringJoiner(" ");
        for (long[] times : new long[][] {keygen, sign, verify})
            line.add(Long.toString(median(times)));
        return line.toString();
    }

    private static String answer(String[] words) throws IOException {
        return switch (words[0]) {
        case "verify" -> Boolean.toString(verifier(HEX.parseHex(words[1]))
            .verifySignature(HEX.parseHex(words[2]), HEX.parseHex(words[3])));
        case "keygen" -> HEX.formatHex(use(generate(Arrays.copyOfRange(words, 1, words.length))));
        case "sign" -> HEX.formatHex(signer.generateSignature(HEX.parseHex(words[1])));
        case "time" -> time(Integer.parseInt(words[1]), HEX.parseHex(words[2]));
        default -> throw new IllegalArgumentException(words[0]);
        };
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;)
            System.out.println(answer(line.split(" ", -1)));
    }
}
