using System;
using System.Globalization;
using System.Numerics;

namespace Tiltyard
{
    /// <summary>
    /// Exact conversion between doubles and decimal digits. What double.Parse and double.ToString make of the
    /// last digit depends on the runtime, and a hash must not.
    /// </summary>
    static class Decimals
    {
        const int FractionBits = 52, LeastPower = -1074, GreatestPower = 971;
        const long HiddenBit = 1L << FractionBits;
        // No point halfway between two doubles has more digits.
        const int TellingDigits = 768;
        static readonly CultureInfo Plain = CultureInfo.InvariantCulture;

        /// <summary>The double nearest to digits * 10^exponent.</summary>
        public static double Nearest(string digits, long exponent)
        {
            if (exponent == 0 && digits.Length <= 15) return long.Parse(digits, Plain);
            digits = digits.TrimStart('0');
            var magnitude = digits.Length + exponent;
            if (digits == "" || magnitude < -324) return 0;
            if (magnitude > 309) return double.PositiveInfinity;
            digits = digits.TrimEnd('0');
            if (digits.Length > TellingDigits) digits = digits.Substring(0, TellingDigits) + "1";
            return Nearest(BigInteger.Parse(digits, Plain), (int)magnitude - digits.Length);
        }

        /// <summary>The number as ECMAScript writes it, which is what RFC 8785 asks for.</summary>
        public static string Text(double number)
        {
            if (number < 0) return "-" + Text(-number);
            if (number <= 2 * HiddenBit && number == Math.Floor(number)) return ((long)number).ToString(Plain);
            var digits = Shortest(number, out var exponent).ToString(Plain);
            var point = digits.Length + exponent;
            digits = digits.TrimEnd('0');
            if (point > 21 || point <= -6)
            {
                var mantissa = digits.Length > 1 ? digits.Insert(1, ".") : digits;
                return mantissa + (point > 0 ? "e+" : "e-") + Math.Abs(point - 1).ToString(Plain);
            }
            if (point <= 0) return "0." + new string('0', -point) + digits;
            return point < digits.Length ? digits.Insert(point, ".") : digits.PadRight(point, '0');
        }

        static double Nearest(BigInteger digits, int exponent)
        {
            // The guess is too low, by a few at most.
            var guess = (int)Math.Floor((BigInteger.Log10(digits) + exponent) / Math.Log10(2)) - FractionBits - 1;
            for (var power = Math.Max(guess, LeastPower); power <= GreatestPower; power++)
            {
                var mantissa = Rounded(digits, -power, exponent);
                // The hidden bit carries into the exponent's field, as the format needs.
                var field = (long)(power - LeastPower) << FractionBits;
                if (mantissa < 2 * HiddenBit) return BitConverter.Int64BitsToDouble(field + (long)mantissa);
            }
            return double.PositiveInfinity;
        }

        /// <summary>The fewest digits that read back as the number, and of those the nearest.</summary>
        static BigInteger Shortest(double number, out int exponent)
        {
            var bits = BitConverter.DoubleToInt64Bits(number);
            var power = Math.Max((int)(bits >> FractionBits) - 1, 0);
            var mantissa = bits - ((long)power << FractionBits);
            for (exponent = (int)Math.Floor(Math.Log10(number)) + 1; ; exponent--)
            {
                var digits = Rounded(mantissa, power + LeastPower, -exponent);
                if (digits > 0 && Nearest(digits, exponent) == number) return digits;
                // Above a power of two the doubles are twice as far apart as below it.
                if (mantissa == HiddenBit && Nearest(digits + 1, exponent) == number) return digits + 1;
            }
        }

        /// <summary>whole * 2^twos * 10^tens, rounded to a whole number, with a half going to the even one.</summary>
        static BigInteger Rounded(BigInteger whole, int twos, int tens)
        {
            var above = (whole * BigInteger.Pow(10, Math.Max(tens, 0))) << Math.Max(twos, 0);
            var below = BigInteger.Pow(10, Math.Max(-tens, 0)) << Math.Max(-twos, 0);
            var quotient = BigInteger.DivRem(above, below, out var rest);
            return 2 * rest > below || (2 * rest == below && !quotient.IsEven) ? quotient + 1 : quotient;
        }
    }
}
