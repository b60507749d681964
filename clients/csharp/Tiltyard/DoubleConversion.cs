using System;
using System.Globalization;
using System.Numerics;

namespace Tiltyard
{
    /// <summary>
    /// Exact conversion between doubles and decimal digits. The last digit from double.Parse and
    /// double.ToString differs between runtimes, which would change a view's hash.
    /// </summary>
    static class DoubleConversion
    {
        const int FractionBits = 52, MinBinaryExponent = -1074, MaxBinaryExponent = 971;
        const long HiddenBit = 1L << FractionBits;
        // A point halfway between two doubles has at most this many digits, so later ones only break a tie.
        const int MaxSignificantDigits = 768;
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

        /// <summary>The double nearest to digits * 10^exponent.</summary>
        public static double Nearest(string digits, long exponent)
        {
            if (exponent == 0 && digits.Length <= 15) return long.Parse(digits, Invariant);
            digits = digits.TrimStart('0');
            var magnitude = digits.Length + exponent;
            if (digits == "" || magnitude < -324) return 0;
            if (magnitude > 309) return double.PositiveInfinity;
            digits = digits.TrimEnd('0');
            if (digits.Length > MaxSignificantDigits) digits = digits.Substring(0, MaxSignificantDigits) + "1";
            return Nearest(BigInteger.Parse(digits, Invariant), (int)magnitude - digits.Length);
        }

        /// <summary>The number as ECMAScript writes it, which is what RFC 8785 asks for.</summary>
        public static string Text(double number)
        {
            if (number < 0) return "-" + Text(-number);
            if (number <= 2 * HiddenBit && number == Math.Floor(number)) return ((long)number).ToString(Invariant);
            var digits = ShortestDigits(number, out var exponent).ToString(Invariant);
            var point = digits.Length + exponent;
            digits = digits.TrimEnd('0');
            if (point > 21 || point <= -6)
            {
                var mantissa = digits.Length > 1 ? digits.Insert(1, ".") : digits;
                return mantissa + (point > 0 ? "e+" : "e-") + Math.Abs(point - 1).ToString(Invariant);
            }
            if (point <= 0) return "0." + new string('0', -point) + digits;
            return point < digits.Length ? digits.Insert(point, ".") : digits.PadRight(point, '0');
        }

        static double Nearest(BigInteger digits, int exponent)
        {
            // This estimate of the binary exponent is a little too low, and the loop raises it.
            var estimate = (int)Math.Floor((BigInteger.Log10(digits) + exponent) / Math.Log10(2)) - FractionBits - 1;
            for (var power = Math.Max(estimate, MinBinaryExponent); power <= MaxBinaryExponent; power++)
            {
                var mantissa = Rounded(digits, -power, exponent);
                // The hidden bit carries into the exponent's field, as the format needs.
                var field = (long)(power - MinBinaryExponent) << FractionBits;
                if (mantissa < 2 * HiddenBit) return BitConverter.Int64BitsToDouble(field + (long)mantissa);
            }
            return double.PositiveInfinity;
        }

        /// <summary>The fewest digits that read back as the number, and of those the nearest.</summary>
        static BigInteger ShortestDigits(double number, out int exponent)
        {
            var bits = BitConverter.DoubleToInt64Bits(number);
            var power = Math.Max((int)(bits >> FractionBits) - 1, 0);
            var mantissa = bits - ((long)power << FractionBits);
            for (exponent = (int)Math.Floor(Math.Log10(number)) + 1; ; exponent--)
            {
                var digits = Rounded(mantissa, power + MinBinaryExponent, -exponent);
                if (digits > 0 && Nearest(digits, exponent) == number) return digits;
                // Above a power of two the doubles are twice as far apart as below it.
                if (mantissa == HiddenBit && Nearest(digits + 1, exponent) == number) return digits + 1;
            }
        }

        /// <summary>whole * 2^twos * 10^tens, rounded to a whole number, with a half going to the even one.</summary>
        static BigInteger Rounded(BigInteger whole, int twos, int tens)
        {
            var numerator = (whole * BigInteger.Pow(10, Math.Max(tens, 0))) << Math.Max(twos, 0);
            var denominator = BigInteger.Pow(10, Math.Max(-tens, 0)) << Math.Max(-twos, 0);
            var quotient = BigInteger.DivRem(numerator, denominator, out var remainder);
            var roundsUp = 2 * remainder > denominator || (2 * remainder == denominator && !quotient.IsEven);
            return roundsUp ? quotient + 1 : quotient;
        }
    }
}
